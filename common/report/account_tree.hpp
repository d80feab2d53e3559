#pragma once

// The accounts of a database or of a simulated controller, as far as membership goes by them.

#include "model/accounting.hpp"

namespace steward {

class AccountTree : public Records {
 public:
  void add_account(const std::string& account, const std::string& parent);
  /// `qos` are those that the user may use there.
  void add_user(const std::string& user, const std::string& account, const Names& qos,
                bool is_default);
  void add_qos(Qos qos) { qos_.push_back(std::move(qos)); }

  [[nodiscard]] bool has_accounts() const override { return !parents_.empty() || !users_.empty(); }
  /// Also for a user whom the account no longer has.
  [[nodiscard]] std::optional<Association> association(const Job& job,
                                                       const std::string& partition) const override;
  [[nodiscard]] Names accounts_of(const Job& job) const override;
  [[nodiscard]] std::optional<Qos> qos(const std::string& name) const override;
  [[nodiscard]] std::vector<Qos> all_qos() const override { return qos_; }
  /// The user's default, if none is named.
  [[nodiscard]] std::string account_of(const std::string& user, const std::string& named) const;

 private:
  struct User {
    std::string default_account;
    std::map<std::string, Names> qos;  ///< By account.
  };
  [[nodiscard]] const User* user_of(const Job& job) const;

  ByName<std::string> parents_;
  ByName<User> users_;
  std::vector<Qos> qos_;
};

}  // namespace steward
