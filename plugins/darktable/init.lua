-- fuzzytagger for darktable. `tagger plugin install darktable` copies this folder and adds a line to luarc.
-- Other scripts can use what this returns, with or without a window: tag(images), send_corrections(images)
-- and retrain(). Each returns the message that it showed.
local dt = require "darktable"

local folder = dt.configuration.config_dir .. "/fuzzytagger"

local function part(name, ...)
  return assert(loadfile(("%s/%s.lua"):format(folder, name)))(...)
end

if not package.loaded.fuzzytagger then
  local installed = part("installed")
  installed.folder = folder
  local command = part("command", installed)
  local catalogue = part("catalogue", command, part("journal", folder .. "/journal"))
  package.loaded.fuzzytagger = part("actions", command, catalogue)
  if dt.configuration.has_gui then part("panel", package.loaded.fuzzytagger, catalogue) end
end

return package.loaded.fuzzytagger
