-- What the buttons, the shortcuts and the watch on the owner's edits do. One action runs at a time.
local dt = require "darktable"
local command, catalogue = ...

local actions = {busy = false, on_message = function() end}
local tried = {} -- by image id, the edit that was last sent, so that one that fails is not sent for ever

local function say(message)
  actions.on_message(message)
  dt.print("fuzzytagger: " .. message)
  return message
end

local function photos(count)
  return ("%d photo%s"):format(count, count == 1 and "" or "s")
end

-- Runs `work` under a progress bar, and shows the message that it returns or the error that it raises.
local function perform(title, work)
  while actions.busy do dt.control.sleep(100) end
  actions.busy = true
  local cancelled = false
  local bar = dt.configuration.has_gui and dt.gui.create_job(title, true, function() cancelled = true end)
  local _, message = pcall(work, {
    advance = function(fraction) if bar then bar.percent = fraction end end,
    stopped = function() return cancelled or dt.control.ending end,
  })
  actions.busy = false
  if dt.control.ending then return message end
  if bar then bar.valid = false end
  return message and say(tostring(message))
end

local function unsent(images, again)
  local found = {}
  for count, image in ipairs(images) do
    local edit = catalogue.edited(image)
    if edit and (again or tried[image.id] ~= edit) then found[#found + 1] = image end
    tried[image.id] = edit
    if count % 100 == 0 then dt.control.sleep(1) end
  end
  return found
end

function actions.tag(images)
  if #images == 0 then return say("select some photos first") end
  return perform("tagging " .. photos(#images), function(job)
    local done, failure = catalogue.exchange(images, true, job)
    if failure and done == 0 then return failure end
    return "tagged " .. photos(done) .. (failure and ". " .. failure or "")
  end)
end

-- Sends the edits that were made to any of these images. It is silent unless that fails.
function actions.send_corrections(images)
  local edited = unsent(images)
  if #edited == 0 then return end
  return perform("sending corrections", function(job)
    return select(2, catalogue.exchange(edited, false, job))
  end)
end

function actions.retrain()
  return perform("retraining", function(job)
    local _, unsent_failure = catalogue.exchange(unsent(catalogue.known(), true), false, job)
    local succeeded, messages = command.run("retrain --no-new-words", {each_line = dt.print_log})
    if not succeeded then return messages[#messages] or "retraining failed" end
    local _, failure = catalogue.exchange(catalogue.known(), false, job)
    return failure or unsent_failure or messages[#messages] or "retrained"
  end)
end

return actions
