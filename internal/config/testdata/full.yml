mode: observe
roles:
  founders: [ada]
  cos: [atlas, "cos-agent[bot]"]
  builders: [acme/builders]
agents:
  - {name: mason, login: ada, role: builder, paths: ["api/**"]}
review_cycle: 1d
halt_response: 90m
working_hours: {days: [mon, tue, wed, thu, fri], from: "09:00", to: "18:00", zone: Europe/Paris}
gates: {acceptance_criteria: true, skeptic_review: false, evidence: true}
labels: {in_progress: "état: en cours"}
wip: {per_builder: 2, per_goal: 6}
require_task: true
digest: false
