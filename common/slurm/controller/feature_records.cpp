#include "slurm/controller/feature_records.hpp"

namespace steward {
namespace {

/// Private to Slurm's read_config.c, and checked by its debug builds.
constexpr std::uint32_t kFeatureMagic = 0x34dfd8b5;

}  // namespace

std::array<SlurmList, 2> feature_lists() { return {active_feature_list, avail_feature_list}; }

node_feature_t* find_record(SlurmList list, const char* name) {
  const auto has_name = [](void* record, void* key) {
    return xstrcmp(static_cast<node_feature_t*>(record)->name, static_cast<const char*>(key)) == 0
               ? 1
               : 0;
  };
  return static_cast<node_feature_t*>(list_find_first(list, has_name, const_cast<char*>(name)));
}

node_feature_t* new_record(std::string_view name, const NodeSet& nodes) {
  auto* record = static_cast<node_feature_t*>(xmalloc(sizeof(node_feature_t)));
  record->magic = kFeatureMagic;
  record->name = slurm_copy(name);
  record->node_bitmap = bit_alloc(node_record_count);
  fill(record->node_bitmap, nodes);
  return record;
}

void refill(node_feature_t& record, const NodeSet& nodes) {
  if (bit_size(record.node_bitmap) != node_record_count)
    bit_realloc(record.node_bitmap, node_record_count);
  fill(record.node_bitmap, nodes);
}

node_feature_t* put_record(SlurmList list, std::string_view name, const NodeSet& nodes) {
  node_feature_t* record = find_record(list, std::string(name).c_str());
  if (record != nullptr) {
    refill(*record, nodes);
  } else {
    record = new_record(name, nodes);
    list_append(list, record);
  }
  return record;
}

NodeSet active_on(const NodeSet& nodes, std::string_view feature) {
  return nodes.where([&](NodeIndex index) {
    const node_record_t* node = node_record_table_ptr[index];
    return node != nullptr &&
           (node->features_act == nullptr || has(split(node->features_act, ','), feature));
  });
}

void list_if_inactive(std::string_view feature) {
  const std::string name(feature);
  if (find_record(active_feature_list, name.c_str()) == nullptr &&
      find_record(avail_feature_list, name.c_str()) != nullptr)
    list_append(active_feature_list, new_record(name, {}));
}

}  // namespace steward
