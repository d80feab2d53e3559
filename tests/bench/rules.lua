-- The twenty rules of rules.yaml, as a careful site would write them. The benchmark appends this to
-- job_submit.lua. Each field is fetched once, and user names come from a table.

local NO_VAL, NO_VAL16 = slurm.NO_VAL, slurm.NO_VAL16
local BLOCKED = { mallory = true, trudy = true, eve = true }
local LONG_RUNNERS = { ada = true, grace = true }
local CORES = { ["^lab"] = 4, ["^steward%-"] = 4, ["^epyc"] = 96 }
local route, name_of_uid = slurm_job_submit, {}

for line in io.lines("/etc/passwd") do
  local name, uid = line:match("^([^:]+):[^:]*:(%d+)")
  name_of_uid[tonumber(uid)] = name
end

local function gpus_in(tres)
  if not tres or not tres:find("gpu", 1, true) then return 0 end
  return tonumber(tres:match("gpu[^,]-[:=](%d+)$") or tres:match("gpu[^,]-[:=](%d+),")) or 1
end

local function array_size(indexes)
  local size = 0
  for first, last in indexes:match("^[^%%]*"):gmatch("(%d+)%-?(%d*)") do
    size = size + (last == "" and 1 or last - first + 1)
  end
  return size
end

local function refuse(...)
  slurm.log_user(...)
  return slurm.ERROR
end

function slurm_job_submit(job, partitions, uid)
  if uid == 0 and job.user_id == 0 then return route(job, partitions, uid) end
  local user, name, work_dir = name_of_uid[job.user_id], job.name, job.work_dir
  local minutes, nodes, tasks, per_task = job.time_limit, job.min_nodes, job.num_tasks, job.cpus_per_task
  local per_node, per_cpu = job.min_mem_per_node, job.min_mem_per_cpu
  if nodes == NO_VAL then nodes = 1 end
  if tasks == NO_VAL then tasks = nodes end
  local cpus = tasks * (per_task == NO_VAL16 and 1 or per_task)
  local gpus = math.max(gpus_in(job.tres_per_job), gpus_in(job.tres_per_node) * nodes, gpus_in(job.tres_per_task) * tasks)
  local interactive, exclusive = job.script == nil, job.shared == 0

  if minutes == NO_VAL then minutes = 60; job.time_limit = minutes end
  if not per_node and not per_cpu then per_cpu = 500; job.min_mem_per_cpu = per_cpu end
  if gpus > 0 and not job.partition then job.partition = "gpu" end
  if interactive and minutes > 480 then
    minutes = 480
    job.time_limit = minutes
    slurm.log_user("the limit is now 8:00:00")
  end
  local group = work_dir:match("^/groups/([^/]+)/")
  if group then job.account = group end
  if work_dir:find("^/scratch/") then
    local licenses = job.licenses
    if not licenses then job.licenses = "scratch"
    elseif not licenses:find("scratch", 1, true) then job.licenses = licenses .. ",scratch" end
  end
  if not interactive and not job.std_out then job.std_out = name .. "-%j.out" end
  if job.mail_type ~= 0 and not job.mail_user then job.mail_user = user .. "@example.edu" end
  if job.requeue == NO_VAL16 then job.requeue = 0 end
  if exclusive and not job.comment then job.comment = "whole nodes for " .. user end

  local routed = route(job, partitions, uid)
  if routed ~= slurm.SUCCESS then return routed end

  if BLOCKED[user] then return refuse("your access is suspended") end
  if name:find("[^%w_.:-]") then return refuse("use a plain job name") end
  if #name > 40 then return refuse("a job name has 40 characters at most") end
  if per_node == 0 or per_cpu == 0 then return refuse("say how much memory the job needs") end
  for partition in job.partition:gmatch("[^,]+") do
    if gpus == 0 and partition:find("^gpu") then return refuse("ask for a GPU with --gpus") end
    if nodes > 1 and not exclusive then
      for pattern, cores in pairs(CORES) do
        if partition:find(pattern) and cpus ~= nodes * cores then return refuse("fill the nodes") end
      end
    end
  end
  if gpus > 0 and cpus / gpus > 8 then return refuse("ask for %d CPUs at most", gpus * 8) end
  local indexes = job.array_inx
  if indexes and array_size(indexes) > 500 then return refuse("an array has 500 tasks at most") end
  if job.req_nodes or job.exc_nodes then return refuse("drop --nodelist and --exclude") end
  if minutes > 2880 and not LONG_RUNNERS[user] then return refuse("ask for longer jobs first") end
  if (per_cpu or per_node * nodes / cpus) > 16384 then slurm.log_user("so much memory may mean a long wait") end
  return slurm.SUCCESS
end
