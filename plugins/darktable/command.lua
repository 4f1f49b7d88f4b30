-- Runs `tagger` without holding up darktable. Lua can only start a program through a shell, so photos and
-- tags travel on standard input, and the shell sees nothing but our own files' names.
local dt = require "darktable"
local installed = ...

local WINDOWS = dt.configuration.running_os == "windows"
local POLL_MS = 50
local command = {}

local function quoted(text)
  return WINDOWS and '"' .. text .. '"' or "'" .. text:gsub("'", [['\'']]) .. "'"
end

local function write(path, text)
  local file = assert(io.open(path, "wb"))
  assert(file:write(text))
  assert(file:close())
end

local function exists(path)
  local file = io.open(path, "rb")
  return file and file:close()
end

local function shell_line(arguments, files)
  local line = ("%s %s < %s >> %s 2> %s"):format(
    quoted(installed.tagger), arguments, quoted(files.input), quoted(files.output), quoted(files.errors))
  if WINDOWS then -- cmd.exe strips the outermost quotes
    return installed.home and ('set "FUZZYTAGGER_HOME=%s" && %s'):format(installed.home, line) or quoted(line)
  end
  return (installed.home and "FUZZYTAGGER_HOME=" .. quoted(installed.home) .. " " or "") .. line
end

-- Calls `run.each_line` with each line of output as it comes. If there is a `run.stopped`, the command is
-- asked to end once that returns true. Returns whether it succeeded, and the lines of its messages.
function command.run(arguments, run)
  if not (exists(installed.tagger) or WINDOWS and exists(installed.tagger .. ".exe")) then
    error(("tagger is no longer at %s. Run `tagger plugin install darktable` again."):format(installed.tagger), 0)
  end
  local files = {}
  for _, name in ipairs {"input", "output", "errors", "stop"} do
    files[name] = installed.folder .. "/run." .. name
    os.remove(files[name]) -- left over if darktable quit during a run
  end
  write(files.input, run.input or "")
  write(files.output, "")
  if run.stopped then arguments = arguments .. " --until " .. quoted(files.stop) end

  local status
  dt.control.dispatch(function() status = dt.control.execute(shell_line(arguments, files)) end)
  local output, rest = assert(io.open(files.output, "rb")), ""
  repeat
    dt.control.sleep(POLL_MS)
    local ended = status ~= nil
    output:seek("cur") -- forgets that the end was reached
    local text, from = rest .. output:read("a"), 1
    for line, after in text:gmatch("([^\n]*)\n()") do
      run.each_line((line:gsub("\r$", "")))
      from = after
    end
    rest = text:sub(from)
    if run.stopped and run.stopped() then write(files.stop, "") end
  until ended
  output:close()

  local messages = {}
  for line in io.lines(files.errors) do messages[#messages + 1] = line:gsub("\r$", "") end
  for _, path in pairs(files) do os.remove(path) end
  return status == 0, messages
end

return command
