#pragma once

// `include`: the entries of other files join the policy's sections.

#include "policy/reader.hpp"

namespace steward {

struct Include {
  Place place;
  std::string pattern;
};

/// Those of a policy file. It gives none for a file with errors, and leaves those to the loader.
std::vector<Include> includes_in(std::string_view source, const std::string& name);

/// One tree of all the files. An error goes into `files`.
Yaml read_tree(Field::Files& files);

/// Such as `owners.physics changed`, for each entry in which two bundles differ.
Names changed_entries(std::string_view before, std::string_view after);

}  // namespace steward
