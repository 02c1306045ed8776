/** The Pod check. It replaces Argo CD's own, so for a Pod that is not long-running it must give the very same answers. */
import { IGNORE_RESTART_POLICY } from '../../model/keys.ts';
import { LUA_METADATA, luaAny, luaString } from './lua.ts';

/** Argo CD answers for a terminating Pod itself, before it calls any check. The Lua needs `useOpenLibs`. */
export function podCheck(recognized: readonly string[]): string {
  return `${LUA_METADATA}
local status = obj.status or {}
local containers = status.containerStatuses or {}

local marked = ${luaAny([`annotations[${luaString(IGNORE_RESTART_POLICY)}] == "true"`, ...recognized])}
-- A hook must run to its end, however it is marked.
local hook = (annotations["helm.sh/hook"] or "crd-install") ~= "crd-install"
if annotations["argocd.argoproj.io/hook"] then
  hook = annotations["argocd.argoproj.io/hook"] ~= "Skip"
end
local longRunning = obj.spec.restartPolicy == "Always" or (marked and not hook)

local function answer(health, message)
  return { status = health, message = message or status.message or "" }
end

local function whyFailed()
  for _, group in ipairs({ status.initContainerStatuses or {}, containers }) do
    for _, container in ipairs(group) do
      local ended = (container.state or {}).terminated or {}
      if (ended.message or "") ~= "" then return ended.message end
      if ended.reason == "OOMKilled" then return ended.reason end
      if (ended.exitCode or 0) ~= 0 then
        return 'container "' .. container.name .. '" failed with exit code ' .. ended.exitCode
      end
    end
  end
end

if longRunning then
  local troubles = {}
  for _, container in ipairs(containers) do
    local waiting = (container.state or {}).waiting or {}
    local reason = waiting.reason or ""
    if reason:find("^Err") or reason:find("Error$") or reason:find("BackOff$") then
      table.insert(troubles, waiting.message or "")
    end
  end
  if #troubles > 0 then return answer("Degraded", table.concat(troubles, ", ")) end
end

if status.phase == "Succeeded" then return answer("Healthy") end
if status.phase == "Failed" then return answer("Degraded", status.message or whyFailed()) end
if status.phase == "Pending" then return answer("Progressing") end
if status.phase ~= "Running" then return answer("Unknown") end
if not longRunning then return answer("Progressing") end

for _, condition in ipairs(status.conditions or {}) do
  if condition.type == "Ready" and condition.status == "True" then return answer("Healthy") end
end
for _, container in ipairs(containers) do
  if (container.lastState or {}).terminated then return answer("Degraded") end
end
return answer("Progressing")
`;
}
