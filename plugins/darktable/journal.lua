-- What each image's tags were after its last exchange, which is how an owner's edit is told from ours.
-- A line holds an image's id, its revision and its tags. An image's last line counts.
local path = ...

local FORMAT = "fuzzytagger journal 1"
local journal = {entries = {}, ids = {}}

local function escaped(tag)
  return (tag:gsub("[%c%%]", function(c) return ("%%%02x"):format(c:byte()) end))
end

local function unescaped(field)
  return (field:gsub("%%(%x%x)", function(hex) return string.char(tonumber(hex, 16)) end))
end

-- A set of tags as one string, which is the same for equal sets.
function journal.pack(tags)
  local fields = {}
  for tag in pairs(tags) do fields[#fields + 1] = escaped(tag) end
  table.sort(fields)
  return table.concat(fields, "\t")
end

function journal.unpack(packed)
  local tags = {}
  for field in packed:gmatch("[^\t]+") do tags[unescaped(field)] = true end
  return tags
end

local function remember(id, revision, packed)
  if not journal.entries[id] then table.insert(journal.ids, id) end
  journal.entries[id] = {revision = revision, packed = packed}
end

local function line_of(id)
  return ("%d\t%d\t%s\n"):format(id, journal.entries[id].revision, journal.entries[id].packed)
end

function journal.put(id, revision, packed)
  remember(id, revision, packed)
  local file = assert(io.open(path, "ab"))
  assert(file:write(line_of(id)))
  assert(file:close())
end

-- Losing the journal loses no tag: every image then starts afresh, as at its first exchange.
local lines, whole = 0, false
local file = io.open(path, "rb")
if file then
  whole = file:read("l") == FORMAT
  for line in file:lines("L") do
    local id, revision, packed = line:match("^(%d+)\t(%d+)\t([^\n]*)\n$")
    whole, lines = whole and id ~= nil, lines + 1
    if whole then remember(tonumber(id), tonumber(revision), packed) end
  end
  file:close()
end
if not whole or lines > 2 * #journal.ids then
  file = assert(io.open(path, "wb"))
  file:write(FORMAT, "\n")
  for _, id in ipairs(journal.ids) do file:write(line_of(id)) end
  assert(file:close())
end

return journal
