# Heed's settings. Every key is optional: take the # off a line to set it, and
# check the result with `heed validate`. The file counts on the default branch.

## observe writes only the digest, and off does nothing.
# mode: enforce

## Logins, "name[bot]" or org/team. Unless you name them, admins and maintainers
## are both founders and CoS, and anyone with write access is a builder.
# roles:
#   founders: [ada]
#   cos: [atlas, "cos-agent[bot]"]
#   builders: [acme/builders]

## Agents that post through one login. Each signs with HEED_AGENT or "From: NAME".
# agents:
#   - {name: atlas, login: ada, role: cos}
#   - {name: mason, login: ada, role: builder, paths: ["api/**"]}

## How long a task in progress may go without a report.
# review_cycle: 4h

## How long a halt may wait for the CoS before the founders are told.
# halt_response: 1h

## When those two clocks run. Unless you say, always.
# working_hours: {days: mon-fri, from: "09:00", to: "18:00", zone: Europe/Paris}

## What a task needs to move forward.
# gates: {acceptance_criteria: true, skeptic_review: true, evidence: true}

## Other names for Heed's labels. If you rename proposed or goal, change the issue forms too.
# labels: {in_progress: "state:in-progress"}

## How many lanes may be live at once. 0 is no limit.
# wip: {per_builder: 0, per_goal: 0}

## Fail the check on a pull request that is linked to no task.
# require_task: false

## Keep the digest issue, from which the CoS runs the day.
# digest: true
