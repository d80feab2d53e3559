#include "policy/rules.hpp"

#include "policy/section.hpp"
#include "policy/values.hpp"

namespace steward {
namespace {

using Action = FieldChange::Action;
using expr::Type;

constexpr std::size_t kLongestRuleName = 48;

/// Between braces, YAML ends an unquoted value at a comma and takes the rest for a key.
void refuse_split_values(const Field& map) {
  const std::vector<Field> entries = map.entries(kMostYamlValues);
  for (std::size_t i = 1; i < entries.size(); ++i) {
    const Yaml& first = entries[i - 1].yaml();
    const Yaml& rest = entries[i].yaml();
    const bool is_open = std::count(first.scalar.begin(), first.scalar.end(), '(') >
                         std::count(first.scalar.begin(), first.scalar.end(), ')');
    const bool is_stray = rest.kind == Yaml::Kind::kNull && rest.line == first.value_line;
    if (first.kind != Yaml::Kind::kScalar || first.is_quoted) continue;
    if (!is_stray && !(is_open && has(rest.key, ')'))) continue;
    entries[i - 1].refuse_in_value(
        first.scalar.size() + 1,
        text("YAML has split this value at the comma before '{}'; put the whole value in quotes",
             printable(rest.key, 40)));
  }
}

std::string source_of(const Field& field) {
  if (field.yaml().kind == Yaml::Kind::kMap)
    field.refuse_in_value(1, "YAML takes these braces for a map; put the whole value in quotes");
  return field.word();
}

template <typename T>
T take_compiled(const Field& field, Result<T> compiled) {
  if (compiled) return std::move(*compiled);
  field.refuse_in_value(compiled.error().column, compiled.error().message);
  return {};
}

class RuleReader {
 public:
  explicit RuleReader(RuleSet& set) : set_(set) {}

  Rule read(const Field& entry) {
    read_name(entry.require("name"));
    rule_.place = entry.place();
    if (const auto mode = entry.find("mode"))
      rule_.is_audit = mode->one_of({"enforce", "audit"}) == "audit";
    if (const auto when = entry.find("when")) {
      rule_.when = condition(*when, captures_);
      rule_.when_text = when->word();
    }
    if (const auto unset = entry.find("unset")) read_unset(*unset);
    if (const auto set = entry.find("set")) read_changes(*set, Action::kSet);
    if (const auto defaults = entry.find("default")) read_changes(*defaults, Action::kDefault);
    if (const auto add = entry.find("add")) read_changes(*add, Action::kAdd);
    if (const auto remove = entry.find("remove")) read_changes(*remove, Action::kRemove);
    if (const auto choose = entry.find("choose")) {
      for (const Field& field : actions_of(*choose)) read_choice(field);
    }
    if (const auto refuse = entry.find("refuse"))
      rule_.refusal = words(*refuse, source_of(*refuse));
    if (const auto warn = entry.find("warn")) rule_.warning = words(*warn, source_of(*warn));
    check_actions(entry);
    set_.uses |= rule_.reads | rule_.writes;
    set_.writes |= rule_.writes;
    set_.needs_user =
        set_.needs_user || set_.uses.meets(kDirectoryFields) || !rule_.choices.empty();
    set_.has_audits = set_.has_audits || rule_.is_audit;
    return std::move(rule_);
  }

 private:
  /// It goes into messages, logs and the labels of metrics.
  void read_name(const Field& name) {
    rule_.name = name.word();
    const auto is_plain = [](char c) {
      return is_digit(c) || (c >= 'a' && c <= 'z') || c == '_' || c == '-' || c == '.';
    };
    const std::string plain = lower(rule_.name);
    if (plain.size() > kLongestRuleName || !std::all_of(plain.begin(), plain.end(), is_plain))
      name.refuse(text("a name has up to {} letters, digits, '_', '-' and '.'", kLongestRuleName));
    if (set_.find(rule_.name) != nullptr) name.refuse("another rule has this name");
  }

  void check_actions(const Field& entry) const {
    if (rule_.writes.empty() && !rule_.refusal && !rule_.warning)
      entry.refuse(
          "the rule does nothing; give it default, set, unset, add, remove, choose, refuse or "
          "warn");
    if (rule_.refusal && rule_.choices.empty() && (rule_.warning || !rule_.writes.empty()))
      entry.refuse("a rule that refuses cannot also warn or change the job; make two rules of it");
  }

  expr::Expression condition(const Field& field, Names& captures) {
    const expr::Expression compiled =
        take_compiled(field, set_.program.compile_condition(source_of(field), captures));
    rule_.reads |= FieldSet(compiled.reads);
    return compiled;
  }

  expr::Template words(const Field& field, const std::string& source) {
    expr::Template compiled =
        take_compiled(field, set_.program.compile_template(source, captures_));
    set_.uses |= FieldSet(compiled.reads);
    rule_.has_holes = rule_.has_holes || !compiled.is_literal();
    return compiled;
  }

  static std::vector<Field> actions_of(const Field& map) {
    refuse_split_values(map);
    std::vector<Field> entries = map.entries(kMostCandidates);
    if (entries.empty()) map.refuse("the value is missing");
    return entries;
  }

  void read_unset(const Field& list) {
    for (const std::string& name : list.names()) {
      const auto field =
          read_field_name(list, name, kSettableFields - FieldSet{JobField::kWorkDir}, "unset");
      if (!field) return;
      rule_.changes.push_back({Action::kUnset, {*field}, std::nullopt});
      rule_.writes.add(*field);
    }
  }

  void read_changes(const Field& map, Action action) {
    for (const Field& entry : actions_of(map)) {
      const auto field = action < Action::kAdd
                             ? read_field_name(entry, entry.key(), kSettableFields, "set")
                             : read_field_name(entry, entry.key(), kListFields,
                                               action == Action::kAdd ? "add to" : "remove from");
      if (!field) return;
      FieldChange change{action, {*field}, words(entry, read_field_text(entry, *field))};
      rule_.reads |= FieldSet(change.computed->reads);
      rule_.inputs |= FieldSet(change.computed->reads);
      if (action != Action::kSet) rule_.inputs.add(*field);
      rule_.writes.add(*field);
      for (const FieldSet size : {kNodeFields, kCpuFields, kGpuFields, kMemoryFields}) {
        if (action == Action::kSet && size.has(*field) && rule_.when &&
            size.meets(FieldSet(rule_.when->reads)))
          rule_.is_cap = true;
      }
      if (change.computed->is_literal()) {
        change.literal = entry.take(parse_field_value(*field, change.computed->pieces[0].text));
        change.computed.reset();
      } else {
        check_holes(entry, *field, *change.computed);
      }
      rule_.changes.push_back(std::move(change));
    }
  }

  /// An amount is one hole of its type, or text such as `{gpus * 8}G` that reads as one.
  static void check_holes(const Field& entry, JobField field, const expr::Template& value) {
    const Type wanted = variable_of(field).type;
    if (wanted == Type::kText ||
        (value.only_hole() != nullptr && value.only_hole()->type == wanted))
      return;
    std::string sample;
    for (const expr::Template::Piece& piece : value.pieces) {
      sample += piece.text + (piece.hole ? "1" : "");
      if (!piece.hole || piece.hole->type == Type::kNumber || piece.hole->type == Type::kText)
        continue;
      return entry.refuse_in_value(1, text("{} takes {}, not {}", name_of(field), describe(wanted),
                                           describe(piece.hole->type)));
    }
    if (!parse_field_value(field, sample))
      entry.refuse_in_value(1, text("this does not make {}", describe(wanted)));
  }

  void read_choice(const Field& entry) {
    const auto field =
        read_field_name(entry, entry.key(), {JobField::kQos, JobField::kPartition}, "choose");
    if (!field) return;
    Choice choice{*field, {}};
    for (const Field& candidate : actions_of(entry)) {
      const std::string& name = candidate.key();
      if (name != printable(name) || name.find_first_of(", ") != std::string::npos)
        candidate.refuse("a candidate is one name");
      if (*field == JobField::kQos && expr::is_glob(name))
        candidate.refuse("only a partition can be chosen by a glob");
      Names captures = captures_;
      choice.candidates.push_back({*field == JobField::kQos ? lower(name) : name,
                                   condition(candidate, captures), candidate.word()});
      rule_.inputs |= FieldSet(choice.candidates.back().when.reads) | FieldSet{*field};
    }
    rule_.writes.add(*field);
    rule_.choices.push_back(std::move(choice));
  }

  RuleSet& set_;
  Rule rule_;
  Names captures_;
};

/// The three sections build one set, which is constant once the policy is read.
RuleSet& draft_of(Policy& policy) {
  if (!policy.rules) policy.rules = std::make_shared<RuleSet>();
  return *std::const_pointer_cast<RuleSet>(policy.rules);
}

void read_exempt(const Field& field, const Section& /*section*/, Policy& policy) {
  RuleSet& set = draft_of(policy);
  Names captures;
  set.exempt = take_compiled(field, set.program.compile_condition(source_of(field), captures));
  set.uses |= FieldSet(set.exempt->reads);
}

void read_rules(const Field& field, const Section& section, Policy& policy) {
  RuleSet& set = draft_of(policy);
  for (const Field& entry : field.items(kMostRules)) {
    refuse_split_values(entry);
    entry.allow(section.keys);
    if (field.has_failed()) return;
    Rule rule = RuleReader(set).read(entry);
    (rule.writes.empty() ? set.checking : set.changing).push_back(std::move(rule));
    policy.plugins.require(&Plugins::job_submit, "rules");
  }
}

}  // namespace

const Rule* RuleSet::find(std::string_view name) const {
  for (const auto* rules : {&changing, &checking}) {
    for (const Rule& rule : *rules) {
      if (rule.name == name) return &rule;
    }
  }
  return nullptr;
}

std::optional<JobField> read_field_name(const Field& entry, std::string_view name, FieldSet allowed,
                                        std::string_view verb) {
  std::string plain = lower(name);
  std::replace(plain.begin(), plain.end(), '-', '_');
  const std::optional<JobField> field = find_job_field(plain);
  if (field && allowed.has(*field)) return field;
  const std::string others = join(names_of(allowed), ", ");
  const std::string near = suggestion(plain, names_of(kAllFields));
  entry.refuse(field ? text("cannot {} {}; only {}", verb, plain, others)
                     : text("unknown field '{}'{}", printable(name),
                            near.empty() ? "; expected one of " + others : near));
  return std::nullopt;
}

std::string read_field_text(const Field& entry, JobField field) {
  if (entry.yaml().is_quoted && entry.yaml().scalar.empty() &&
      variable_of(field).type == Type::kText)
    return "";
  Names parts;
  for (const Field& item : entry.items(kMostCandidates)) parts.push_back(source_of(item));
  if (parts.empty()) entry.refuse("the value is missing");
  return join(parts, field == JobField::kConstraint || field == JobField::kPrefer ? "&" : ",");
}

Section values_section() {
  return {"values", {}, [](const Field& field, const Section& /*section*/, Policy& policy) {
            read_values(field, draft_of(policy).program);
          }};
}

Section exempt_section() { return {"exempt", {}, read_exempt}; }

Section rules_section() {
  return {"rules",
          {"name", "when", "mode", "default", "set", "unset", "add", "remove", "choose", "refuse",
           "warn"},
          read_rules};
}

}  // namespace steward
