#pragma once

// A top-level key of the policy file. Its own source file reads it, lists its keys, and says which
// plugins it needs.

#include "policy/policy.hpp"
#include "policy/reader.hpp"

namespace steward {

struct Section {
  std::string name;
  Names keys;  ///< Of each entry; empty if the site chooses them, or there are no entries.
  /// Called only if the file has the section, in the order of loader.cpp's list.
  void (*read)(const Field& field, const Section& section, Policy& policy);

  /// The entries of a map, or with `items` of a list, once their keys are checked.
  [[nodiscard]] std::vector<Field> entries(const Field& field, std::size_t most) const;
  [[nodiscard]] std::vector<Field> items(const Field& field, std::size_t most) const;
};

/// The key of an entry, which may become a partition or a filter term.
std::string name_of(const Field& entry);
Members read_members(const Field& entry);
Selector read_selector(const Field& entry, bool is_required);
/// `since` and `until`. They are noted in the policy too.
Dates read_dates(const Field& entry, Policy& policy);
/// The items of an entry's `purchases`, which take these keys.
std::vector<Field> read_purchases(const Field& purchases, const Names& keys);
/// A newer file is told so, before any of its keys is called unknown.
void require_version(const Field& version);

Section include_section();
Section owners_section();
Section classes_section();
Section default_time_section();
Section pools_section();
Section partition_options_section();
Section ignore_partitions_section();
Section guarantees_section();
Section flavors_section();
Section attributes_section();
Section values_section();
Section exempt_section();
Section rules_section();
Section expect_section();

}  // namespace steward
