/** The check for LinkagePolicy itself. */

export const POLICY_CHECK = `local status = obj.status or {}
for _, condition in ipairs(status.conditions or {}) do
  local observed = condition.observedGeneration or status.observedGeneration
  if condition.type == "Ready" and observed == obj.metadata.generation then
    local health = ({ True = "Healthy", False = "Degraded" })[condition.status]
    if condition.reason == "Waiting" or condition.reason == "Withdrawing" then health = nil end
    return { status = health or "Progressing", message = condition.message or "" }
  end
end
return { status = "Progressing", message = "Waiting for Kinship to read the policy" }
`;
