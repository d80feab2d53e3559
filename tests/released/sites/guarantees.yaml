# Of 13 nodes, alpha and beta can each count on 4, and may use more when there is room.
# Everyone else shares the rest.
version: 1

guarantees: # Holders by users, groups or accounts.
  alpha: {users: [alpha], count: 4}
  # Anyone's jobs of up to 30 minutes may borrow beta's idle nodes, so beta waits that long at most.
  beta: {users: [beta], count: 4, lend_up_to: 30m}
