-- Exchanges tags between darktable's library and ours. `tagger plugin exchange` decides what each edit means.
local dt = require "darktable"
local command, journal = ...

local PROTOCOL = "fuzzytagger 1"
-- Each image carries its journal entry's revision as an internal tag. Where the two differ, the library was
-- restored, replaced or left half way, and a tag that is missing is no correction.
local REVISION = "darktable|fuzzytagger|"
local catalogue = {}

-- The set of an image's tags, without darktable's internal ones, and the highest revision among those.
local function tags_of(image)
  local tags, revision = {}, 0
  for _, tag in ipairs(dt.tags.get_tags(image)) do
    local name = tag.name
    if name:sub(1, #REVISION) == REVISION then
      revision = math.max(revision, math.tointeger(tonumber(name:sub(#REVISION + 1))) or 0)
    elseif not name:find("^darktable|") then
      tags[name] = true
    end
  end
  return tags, revision
end

local function state_of(image)
  local tags, revision = tags_of(image)
  local entry = journal.entries[image.id]
  local before = entry and entry.revision == revision and entry.packed or nil
  return {image = image, tags = tags, revision = revision, before = before}
end

local function record_of(state)
  local image = state.image
  local fields = {image.id, image.path .. "/" .. image.filename, state.before and "known" or "new"}
  for tag in pairs(state.tags) do fields[#fields + 1] = "=" .. tag end
  for tag in pairs(journal.unpack(state.before or "")) do fields[#fields + 1] = "<" .. tag end
  return table.concat(fields, "\0") .. "\0\0"
end

local function detach(name, image)
  local tag = dt.tags.find(name)
  if tag then dt.tags.detach(tag, image) end
end

local function attach(name, image)
  dt.tags.attach(dt.tags.find(name) or dt.tags.create(name), image)
end

local function gained(tags, before)
  for tag in pairs(tags) do
    if not before[tag] then return true end
  end
  return false
end

-- The journal gets the tags that we sent and our changes, so an edit made meanwhile is still seen as one.
local function apply(state, changes)
  local image, tags = state.image, state.tags
  for sign, name in changes:gmatch("\t([+-])([^\t]+)") do tags[name] = sign == "+" or nil end
  local packed = journal.pack(tags)
  if state.before and changes == "" and not gained(tags, journal.unpack(state.before)) then
    -- The revision stays, so that Ctrl+Z still takes back the owner's detaching and nothing of ours.
    if packed ~= state.before then journal.put(image.id, state.revision, packed) end
    return
  end
  detach(REVISION .. state.revision, image)
  for name in changes:gmatch("\t%+([^\t]+)") do attach(name, image) end
  for name in changes:gmatch("\t%-([^\t]+)") do detach(name, image) end
  local entry = journal.entries[image.id]
  local revision = math.max(state.revision, entry and entry.revision or 0) + 1
  journal.put(image.id, revision, packed)
  attach(REVISION .. revision, image)
end

-- Sends the images' tags and applies the answers. With `tag`, it also tags them.
-- `job.advance` is told the fraction that is done, and `job.stopped` may end it early.
-- Returns how many images were done, and the command's last message if anything failed.
function catalogue.exchange(images, tag, job)
  if #images == 0 then return 0 end
  local states, records = {}, {PROTOCOL .. "\0\0"}
  for count, image in ipairs(images) do
    if not states[image.id] and dt.database.get_image(image.id) then
      states[image.id] = state_of(image)
      records[#records + 1] = record_of(states[image.id])
    end
    if count % 100 == 0 then dt.control.sleep(1) end -- lets darktable's other Lua work through
  end
  local answered, done = 0, 0
  local succeeded, messages = command.run("plugin exchange" .. (tag and " --tag" or ""), {
    input = table.concat(records),
    stopped = job.stopped,
    each_line = function(line)
      local id, changes = line:match("^(%d+)(.*)$")
      local state = states[tonumber(id)]
      if not state then return end -- printed by a Python plugin
      if changes ~= "\t!" and dt.database.get_image(tonumber(id)) then
        apply(state, changes)
        done = done + 1
      end
      answered = answered + 1
      job.advance(answered / #images)
      dt.control.sleep(0)
    end,
  })
  for _, message in ipairs(messages) do dt.print_log("fuzzytagger: " .. message) end
  return done, not succeeded and (messages[#messages] or "tagger failed") or nil
end

-- The images that have been exchanged before: all, or `count` of them from a position that wraps around.
function catalogue.known(from, count)
  local images, ids = {}, journal.ids
  for step = 0, math.min(count or #ids, #ids) - 1 do
    images[#images + 1] = dt.database.get_image(ids[((from or 0) + step) % #ids + 1])
  end
  return images
end

-- If the owner has changed a known image's tags since its last exchange, those tags as one string.
function catalogue.edited(image)
  if not journal.entries[image.id] then return nil end
  local state = state_of(image)
  local packed = journal.pack(state.tags)
  return state.before and packed ~= state.before and packed or nil
end

return catalogue
