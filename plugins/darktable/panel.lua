-- The module in the lighttable's right panel, the shortcuts, and the watch on imports and edits.
local dt = require "darktable"
local actions, catalogue = ...

local NAME = "fuzzytagger"
local TICK_MS = 2000
local SWEEP = 200 -- images looked at in a tick: those under the owner's hands, and as many of the rest

local function tag_selection() actions.tag(dt.gui.action_images) end

local status = dt.new_widget("label") {label = "", halign = "start", ellipsize = "end"}
actions.on_message = function(message) status.label, status.tooltip = message, message end

local each_import = dt.new_widget("check_button") {
  label = "tag each import",
  tooltip = "tag photos as soon as they have been imported",
  value = dt.preferences.read(NAME, "tag_imports", "bool"),
  clicked_callback = function(box) dt.preferences.write(NAME, "tag_imports", "bool", box.value) end,
}

local panel = dt.new_widget("box") {
  orientation = "vertical",
  dt.new_widget("button") {
    label = "tag selected photos",
    tooltip = "attach predicted keywords, under “Auto tags”",
    clicked_callback = tag_selection,
  },
  dt.new_widget("button") {
    label = "retrain",
    tooltip = "learn from the tags that you attached and detached, and update every tagged photo",
    clicked_callback = function() actions.retrain() end,
  },
  each_import,
  status,
}

-- darktable can only take a lighttable module while the lighttable is shown.
local shown = false
local function show(view)
  if shown or view.id ~= "lighttable" then return end
  shown = true
  local place = {[dt.gui.views.lighttable] = {"DT_UI_CONTAINER_PANEL_RIGHT_CENTER", 490}}
  dt.register_lib(NAME, NAME, true, false, place, panel)
end
dt.register_event(NAME, "view-changed", function(_, _, view) show(view) end)
show(dt.gui.current_view())

dt.register_event(NAME .. " tag", "shortcut", tag_selection, "fuzzytagger: tag selected photos")
dt.register_event(NAME .. " retrain", "shortcut", function() actions.retrain() end, "fuzzytagger: retrain")

local imported, importing = {}, false
dt.register_event(NAME, "post-import-image", function(_, image)
  if dt.preferences.read(NAME, "tag_imports", "bool") then
    imported[#imported + 1], importing = image, true
  end
end)

local position = 0
local function tick()
  if importing then -- wait for a pause, so that one run takes the whole import
    importing = false
  elseif #imported > 0 then
    local images = imported
    imported = {}
    actions.tag(images)
  elseif not actions.busy then -- no event tells of a changed tag, so we look
    local images = catalogue.known(position, SWEEP)
    position = position + SWEEP
    table.move(dt.gui.action_images, 1, SWEEP, #images + 1, images)
    actions.send_corrections(images)
  end
end

dt.control.dispatch(function()
  while true do
    for _ = 1, 10 do -- in steps, since darktable waits for us when it quits
      dt.control.sleep(TICK_MS // 10)
      if dt.control.ending then return end
    end
    local succeeded, problem = pcall(tick)
    if not succeeded then dt.print_error("fuzzytagger: " .. tostring(problem)) end
  end
end)
