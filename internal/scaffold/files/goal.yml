name: Goal with lanes
description: A charter for work that several builders share. Only a founder approves it.
labels: [{{label "proposed"}}, {{label "goal"}}]
body:
  # Heed finds each answer by its label.
  - type: textarea
    id: outcome
    attributes:
      label: Outcome
      description: What is true once the goal is reached.
    validations:
      required: true
  - type: textarea
    id: boundaries
    attributes:
      label: Boundaries
      description: What belongs to the goal, and what does not.
  - type: textarea
    id: constraints
    attributes:
      label: Constraints
      description: What must hold, whatever the approach.
  - type: textarea
    id: authority
    attributes:
      label: Authority
      description: The effects that lanes may have, one on each line. Heed refuses a Dispatch that asks for more.
      value: |
        - edit code
        - open pull requests
    validations:
      required: true
  - type: textarea
    id: decisions
    attributes:
      label: Decisions
      description: What is already settled.
  - type: textarea
    id: sources
    attributes:
      label: Sources
      description: The documents and code to trust.
  - type: textarea
    id: gates
    attributes:
      label: Gates
      description: One on each line. The goal is done only when each has evidence.
    validations:
      required: true
