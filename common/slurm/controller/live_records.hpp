#pragma once

// The controller's own associations, QOSs and reservations. The caller holds the node read lock,
// and none of the association manager's, which each call takes for itself.

#include "model/accounting.hpp"
#include "slurm/controller/state.hpp"

namespace steward {

class LiveRecords : public Records {
 public:
  explicit LiveRecords(Uid submitter) : submitter_(submitter) {}

  [[nodiscard]] bool has_accounts() const override;
  [[nodiscard]] std::optional<Association> association(const Job& job,
                                                       const std::string& partition) const override;
  [[nodiscard]] std::string default_account(const Job& job) const override;
  [[nodiscard]] std::optional<bool> has_license(const std::string& name) const override;
  [[nodiscard]] std::optional<Qos> qos(const std::string& name) const override;
  [[nodiscard]] std::vector<Qos> all_qos() const override;
  [[nodiscard]] std::vector<GroupLimit> group_limits(MemberKind kind) const override;
  [[nodiscard]] SubmitCounts submit_counts(const std::string& qos, const Job& job) const override;
  [[nodiscard]] Names accounts_of(const Job& job) const override;
  [[nodiscard]] std::optional<Reservation> reservation(const std::string& name) const override;
  [[nodiscard]] bool is_from_operator() const override;
  [[nodiscard]] bool is_controller() const override { return true; }

 private:
  Uid submitter_;
};

/// The job's QOS, or its list of them. Job read lock.
std::string qos_of(const job_record_t& job);
/// Nearest first. Job read lock.
Names parent_accounts(const job_record_t& job);
/// The QOS that the job would get if it named none. Job read lock.
std::string default_qos(const job_record_t& job);

}  // namespace steward
