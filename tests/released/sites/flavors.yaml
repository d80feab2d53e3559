# Fast and slow workers, and one node with much memory that small jobs must stay off.
#   sbatch --node-spec=1:fast+1:slow job.sh
#   sbatch --mem=100G job.sh
version: 1

flavors: # A flavor's name works wherever a feature does.
  fast: {match: "weight>=50"}
  slow: {match: "weight<=20"}
  # only_for tests what a job needs per node.
  himem: {match: "memory>=256G", only_for: "memory>=64G"}

attributes: # The site's own numbers, for filters such as linpack>=100.
  linpack: {"f[1-2]": 120, "s[1-3]": 80}
