name: Task for the CoS
description: Say what you want. The Chief of Staff turns it into approved work.
labels: [{{label "proposed"}}]
body:
  # Heed finds each answer by its label.
  - type: textarea
    id: objective
    attributes:
      label: Objective
      description: The outcome that you need, and why.
      placeholder: Customers can download their invoices.
    validations:
      required: true
  - type: textarea
    id: constraints
    attributes:
      label: Non-negotiable constraints
      description: What must hold, whatever the approach.
  - type: textarea
    id: criteria
    attributes:
      label: Success criteria
      description: One on each line, each something that can be checked. The CoS can complete them.
      placeholder: An invoice downloads as PDF.
  - type: input
    id: timeline
    attributes:
      label: Timeline
      description: When you need it. A date is taken as the due date.
      placeholder: YYYY-MM-DD
  - type: input
    id: risk
    attributes:
      label: Risk tolerance
      description: How much uncertainty you accept.
      placeholder: Low, as customers see this.
  - type: dropdown
    id: priority
    attributes:
      label: Priority
      options: [low, normal, high, urgent]
      default: 1
    validations:
      required: true
