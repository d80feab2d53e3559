# Twenty typical rules, one to a line. rules.lua does the same.
exempt: uid == 0
values:
  blocked: [mallory, trudy, eve]
  long_runners: [ada, grace]
  cores: {"lab*": 4, "steward-*": 4, "epyc*": 96}
rules:
  - {name: defaults, default: {time: 1h, mem_per_cpu: 500M}}
  - {name: gpu-jobs, when: gpus > 0, default: {partition: gpu}}
  - {name: interactive, when: interactive and time > 8h, set: {time: 8h}, warn: "the limit is now {time}"}
  - {name: by-folder, when: 'work_dir matches "^/groups/(?P<group>[^/]+)/"', set: {account: "{group}"}}
  - {name: scratch, when: work_dir ~ "/scratch/*", add: {licenses: scratch}}
  - {name: output, when: not interactive, default: {output: "{name}-%j.out"}}
  - {name: mail, when: wants_mail, default: {mail_user: "{user}@example.edu"}}
  - {name: no-requeue, default: {requeue: false}}
  - {name: tag, when: exclusive, default: {comment: "whole nodes for {user}"}}
  - {name: blocked, when: user in blocked, refuse: your access is suspended}
  - {name: plain-name, when: 'name matches "[^A-Za-z0-9_.:-]"', refuse: use a plain job name}
  - {name: short-name, when: len(name) > 40, refuse: a job name has 40 characters at most}
  - {name: all-memory, when: memory == 0, refuse: say how much memory the job needs}
  - {name: needs-gpu, when: partition ~ "gpu*" and gpus == 0, refuse: ask for a GPU with --gpus}
  - {name: fill-nodes, when: 'nodes > 1 and cpus != nodes * cores[partition]', refuse: fill the nodes}
  - {name: cpus-per-gpu, when: gpus > 0 and cpus / gpus > 8, refuse: "ask for {gpus * 8} CPUs at most"}
  - {name: arrays, when: array_size > 500, refuse: an array has 500 tasks at most}
  - {name: any-nodes, when: given(nodelist) or given(exclude), refuse: drop --nodelist and --exclude}
  - {name: long, when: time > 2d and user not in long_runners, refuse: ask for longer jobs first}
  - {name: much-memory, when: mem_per_cpu > 16G, warn: "{mem_per_cpu} for each CPU may mean a long wait"}
