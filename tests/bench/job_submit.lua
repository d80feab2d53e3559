-- The baseline: the benchmark's policy as a careful site would write it.
-- Groups are read once, and each user's partition lists are built once.

local SHORT, LONG, ROOT = 4 * 60, 100 * 60, "lab0"
local owner_of_gid, owner_of_name, owner_of_uid, routes = {}, {}, {}, {}

for line in io.lines("/etc/group") do
  local name, gid, members = line:match("^(lab%d+):[^:]*:(%d+):(.*)")
  if name then
    owner_of_gid[gid] = name
    for member in members:gmatch("[^,]+") do owner_of_name[member] = name end
  end
end
for line in io.lines("/etc/passwd") do
  local name, uid, gid = line:match("^([^:]+):[^:]*:(%d+):(%d+)")
  owner_of_uid[tonumber(uid)] = owner_of_name[name] or owner_of_gid[gid]
end

local function routes_of(owner)
  if not routes[owner] then
    local own = owner == ROOT and ROOT or owner .. "," .. ROOT
    local wide = owner == ROOT and own or own .. "," .. owner .. "-span"
    routes[owner] = { own, own .. ",steward-any", wide, wide .. ",steward-any" }
  end
  return routes[owner]
end

function slurm_job_submit(job, partitions, uid)
  if job.partition then return slurm.SUCCESS end
  local minutes = job.time_limit
  if minutes == slurm.NO_VAL then
    minutes = SHORT
    job.time_limit = minutes
  end
  local owner = owner_of_uid[job.user_id]
  if minutes > (owner and LONG or SHORT) then
    slurm.log_user("the time limit is too long")
    return slurm.ERROR
  end
  local nodes = job.min_nodes
  local wide = nodes ~= slurm.NO_VAL and nodes > 1
  job.partition = owner and routes_of(owner)[(wide and 3 or 1) + (minutes <= SHORT and 1 or 0)] or "steward-any"
  return slurm.SUCCESS
end

function slurm_job_modify(job, record, partitions, uid)
  return slurm.SUCCESS
end
