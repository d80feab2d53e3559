#include "policy/as_audit.hpp"

#include <yaml.h>

#include <memory>
#include <span>

#include "policy/bundle.hpp"

namespace steward {
namespace {

int add_word(yaml_document_t& document, std::string word) {
  return yaml_document_add_scalar(&document, nullptr, reinterpret_cast<yaml_char_t*>(word.data()),
                                  -1, YAML_PLAIN_SCALAR_STYLE);
}

bool set_mode(yaml_document_t& document) {
  const int key = add_word(document, "mode");
  const int value = add_word(document, "audit");
  const yaml_node_t* top = yaml_document_get_root_node(&document);
  if (key == 0 || value == 0 || top->type != YAML_MAPPING_NODE) return false;
  for (yaml_node_pair_t& pair :
       std::span(top->data.mapping.pairs.start, top->data.mapping.pairs.top)) {
    const yaml_node_t& name = *yaml_document_get_node(&document, pair.key);
    if (name.type != YAML_SCALAR_NODE ||
        !same_word(reinterpret_cast<const char*>(name.data.scalar.value), "mode"))
      continue;
    pair.value = value;
    return true;
  }
  return yaml_document_append_mapping_pair(&document, 1, key, value) != 0;
}

int append_to(void* text, unsigned char* bytes, std::size_t size) {
  static_cast<std::string*>(text)->append(reinterpret_cast<char*>(bytes), size);
  return 1;
}

}  // namespace

Result<std::string> as_audit(std::string_view source) {
  const std::string_view first = unbundle(source, "").front().source;
  yaml_parser_t parser{};
  yaml_emitter_t emitter{};
  yaml_document_t document{};
  const std::unique_ptr<yaml_parser_t, void (*)(yaml_parser_t*)> parsing(&parser,
                                                                         yaml_parser_delete);
  const std::unique_ptr<yaml_emitter_t, void (*)(yaml_emitter_t*)> emitting(&emitter,
                                                                            yaml_emitter_delete);
  const std::unique_ptr<yaml_document_t, void (*)(yaml_document_t*)> loaded(&document,
                                                                            yaml_document_delete);
  if (yaml_parser_initialize(&parser) == 0 || yaml_emitter_initialize(&emitter) == 0)
    throw std::bad_alloc();
  std::string edited;
  yaml_parser_set_input_string(&parser, reinterpret_cast<const yaml_char_t*>(first.data()),
                               first.size());
  yaml_emitter_set_output(&emitter, append_to, &edited);
  if (yaml_parser_load(&parser, &document) == 0 || !set_mode(document) ||
      yaml_emitter_dump(&emitter, &document) == 0)
    return fail("cannot give this policy 'mode: audit'");
  return edited.append(source.substr(first.size()));
}

}  // namespace steward
