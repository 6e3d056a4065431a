openapi: 3.0.3
info:
  title: Heed
  version: "1"
  description: >-
    Reads Heed's rulings. Acts are comments on GitHub; nothing here changes a task.
    A token sees the repositories in which its holder has a role, and cannot tell any other from one that does not exist.
    A sentence is a list of spans: join their `text`. Titles, quotes, summaries and definitions are users' text.
servers: [{url: /api/v1}]
security: [{github: []}]
paths:
  /openapi.json:
    get:
      operationId: describe
      summary: This description
      security: []
      responses:
        "200": {description: The description., content: {application/json: {schema: {type: object}}}}
  /repos:
    get:
      operationId: listRepos
      summary: The repositories in which the caller has a role
      responses:
        "200": {description: By name., content: {application/json: {schema: {$ref: "#/components/schemas/Repos"}}}}
        default: {$ref: "#/components/responses/Error"}
  /queue:
    get:
      operationId: getQueue
      summary: The digests, across repositories
      description: With `wait`, it answers once something needs the CoS and the cursor differs from `after`.
      parameters:
        - {name: scope, in: query, description: "An owner, or owner/repo. Without it, all of the caller's repositories.", schema: {type: string}}
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: Repositories with halts come first., content: {application/json: {schema: {$ref: "#/components/schemas/Queue"}}}}
        default: {$ref: "#/components/responses/Error"}
  /repos/{owner}/{repo}/tasks:
    parameters: [{$ref: "#/components/parameters/owner"}, {$ref: "#/components/parameters/repo"}]
    get:
      operationId: listTasks
      summary: A repository's live tasks
      parameters:
        - {name: all, in: query, description: Add the finished ones., schema: {type: boolean}}
        - {name: runnable, in: query, description: Only those on which work may go on now., schema: {type: boolean}}
        - {name: state, in: query, description: "Only those in a state, such as in_progress.", schema: {type: string}}
        - {name: builder, in: query, description: Only those of an agent or a login., schema: {type: string}}
        - $ref: "#/components/parameters/next"
      responses:
        "200": {description: Up to 500 by number. A part may be empty and still have a `next`., content: {application/json: {schema: {$ref: "#/components/schemas/Tasks"}}}}
        default: {$ref: "#/components/responses/Error"}
  /repos/{owner}/{repo}/tasks/{number}:
    parameters: &task [{$ref: "#/components/parameters/owner"}, {$ref: "#/components/parameters/repo"}, {$ref: "#/components/parameters/number"}]
    get:
      operationId: getTask
      summary: One task
      description: >-
        With `wait`, it answers once the cursor differs from `after`, or without `after`, once work may go on
        or the task is finished. `behind` says that something may have happened that is not ruled on yet.
      parameters: [{$ref: "#/components/parameters/wait"}, {$ref: "#/components/parameters/cursor"}]
      responses:
        "200": {description: What the card says., content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}}
        default: {$ref: "#/components/responses/Error"}
  /repos/{owner}/{repo}/tasks/{number}/history:
    parameters: *task
    get:
      operationId: getHistory
      summary: All that happened to a task
      parameters: [{$ref: "#/components/parameters/next"}]
      responses:
        "200": {description: Oldest first., content: {application/json: {schema: {$ref: "#/components/schemas/History"}}}}
        default: {$ref: "#/components/responses/Error"}
  /repos/{owner}/{repo}/tasks/{number}/gate:
    parameters: *task
    get:
      operationId: getGate
      summary: Whether the caller may work on a task now
      parameters:
        - {name: agent, in: query, description: Ask for this agent of the roster., schema: {type: string}}
        - {name: generation, in: query, description: The generation of the lane that the caller believes it holds., schema: {type: integer, minimum: 0}}
        - {name: path, in: query, description: "A file to be changed, from the repository's root. It may be repeated.", schema: {type: array, items: {type: string}}}
      responses:
        "200": {description: Go on only if `may_work` is true., content: {application/json: {schema: {$ref: "#/components/schemas/Gate"}}}}
        default: {$ref: "#/components/responses/Error"}
  /repos/{owner}/{repo}/tasks/{number}/refresh:
    parameters: *task
    post:
      operationId: refreshTask
      summary: Have a thread read now, after writing to it
      description: Until it has been read, every answer about the task is `behind`. With `wait`, this answers once it has.
      parameters:
        - {name: comment, in: query, description: The id of the comment that was just posted., schema: {type: integer, format: int64, minimum: 0}}
        - $ref: "#/components/parameters/wait"
      responses:
        "200": {description: What Heed made of the comment., content: {application/json: {schema: {$ref: "#/components/schemas/Ruling"}}}}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    github: {type: http, scheme: bearer, description: A GitHub token of a user or of an App's installation that may read the issues.}
  parameters:
    owner: {name: owner, in: path, required: true, schema: {type: string}}
    repo: {name: repo, in: path, required: true, schema: {type: string}}
    number: {name: number, in: path, required: true, schema: {type: integer, minimum: 1}}
    wait: {name: wait, in: query, description: "Seconds to wait. When they are up, the answer is 200 with things as they stand.", schema: {type: integer, minimum: 0, maximum: 50}}
    cursor: {name: after, in: query, description: The `cursor` of an earlier answer., schema: {type: string}}
    next: {name: after, in: query, description: The `next` of the part before., schema: {type: integer, format: int64, minimum: 0}}
  responses:
    Error:
      description: "400 bad_request; 401 bad_token; 404 no_repo, no_task or no_route; 409 switched_off; 503 unavailable."
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
  # The rest follows the Go types: HEED_UPDATE=1 go test ./internal/api
  schemas:
    Action:
      type: object
      required: [who, do]
      properties:
        role: {type: string}
        who: {type: array, nullable: true, items: {$ref: "#/components/schemas/Span"}}
        do: {type: array, nullable: true, items: {$ref: "#/components/schemas/Span"}}
        paste: {type: string}
        hint: {type: array, nullable: true, items: {$ref: "#/components/schemas/Span"}}
    Actor:
      type: object
      properties:
        login: {type: string}
        name: {type: string}
        role: {type: string}
    Digest:
      type: object
      required: [repo, tone, headline, week]
      properties:
        repo: {type: string}
        tone: {type: string}
        headline: {type: string}
        notes: {type: array, nullable: true, items: {type: array, nullable: true, items: {$ref: "#/components/schemas/Span"}}}
        sections: {type: array, nullable: true, items: {$ref: "#/components/schemas/Section"}}
        week: {$ref: "#/components/schemas/Week"}
    Error:
      type: object
      required: [code, message]
      properties:
        code: {type: string}
        message: {type: string}
    Event:
      type: object
      required: [kind, at, url, when, what]
      properties:
        kind: {type: string}
        at: {type: string, format: date-time}
        by: {type: string}
        url: {type: string}
        when: {type: array, nullable: true, items: {$ref: "#/components/schemas/Span"}}
        what: {type: array, nullable: true, items: {$ref: "#/components/schemas/Span"}}
        quote: {type: string}
        diff: {type: string}
        override: {type: boolean}
    Frontier:
      type: object
      required: [gate, asks, tally]
      properties:
        gate: {type: string}
        asks: {type: array, nullable: true, items: {$ref: "#/components/schemas/Span"}}
        changed: {type: array, nullable: true, items: {$ref: "#/components/schemas/Span"}}
        tally: {type: array, nullable: true, items: {$ref: "#/components/schemas/Span"}}
        gates: {type: array, nullable: true, items: {$ref: "#/components/schemas/GoalGate"}}
        live: {type: array, nullable: true, items: {$ref: "#/components/schemas/LaneRow"}}
        ready: {type: array, nullable: true, items: {$ref: "#/components/schemas/LaneRow"}}
        waiting: {type: array, nullable: true, items: {$ref: "#/components/schemas/LaneRow"}}
        closed: {type: array, nullable: true, items: {$ref: "#/components/schemas/LaneRow"}}
    Gate:
      type: object
      required: [repo, number, url, state, may_work, cursor, behind]
      properties:
        repo: {type: string}
        number: {type: integer}
        url: {type: string}
        state: {type: string}
        may_work: {type: boolean}
        obstacles: {type: array, nullable: true, items: {$ref: "#/components/schemas/Obstacle"}}
        cursor: {type: string}
        behind: {type: boolean}
        replayed: {type: boolean}
    GoalGate:
      type: object
      required: [number, text, tone, met, evidence]
      properties:
        number: {type: integer}
        text: {type: string}
        tone: {type: string}
        met: {type: boolean}
        evidence: {type: array, nullable: true, items: {$ref: "#/components/schemas/Span"}}
    History:
      type: object
      required: [events]
      properties:
        events: {type: array, nullable: true, items: {$ref: "#/components/schemas/Event"}}
        next: {type: integer}
    Item:
      type: object
      required: [id, kind, halts, what, at, url, raised]
      properties:
        id: {type: string}
        kind: {type: string}
        halts: {type: boolean}
        what: {type: array, nullable: true, items: {$ref: "#/components/schemas/Span"}}
        by: {type: string}
        at: {type: string, format: date-time}
        url: {type: string}
        raised: {type: array, nullable: true, items: {$ref: "#/components/schemas/Span"}}
        summary: {type: string}
        because: {type: string}
        recommendation: {type: string}
        diff: {type: string}
        action: {$ref: "#/components/schemas/Action"}
    Lane:
      type: object
      required: [generation, phase, builder, url, terms]
      properties:
        generation: {type: integer}
        phase: {type: string}
        builder: {type: string}
        url: {type: string}
        outcome: {type: string}
        surface: {type: array, nullable: true, items: {type: string}}
        effects: {type: array, nullable: true, items: {type: string}}
        evidence_required: {type: string}
        stop_when: {type: string}
        unadopted: {type: array, nullable: true, items: {$ref: "#/components/schemas/Span"}}
        terms: {type: array, nullable: true, items: {type: array, nullable: true, items: {$ref: "#/components/schemas/Span"}}}
    LaneRow:
      type: object
      required: [task, tone]
      properties:
        task: {$ref: "#/components/schemas/Ref"}
        tone: {type: string}
        generation: {type: integer}
        builder: {type: string}
        surface: {type: array, nullable: true, items: {type: string}}
        reserved: {type: array, nullable: true, items: {type: string}}
        waits_for: {type: array, nullable: true, items: {$ref: "#/components/schemas/Span"}}
    Note:
      type: object
      required: [at, url, posted]
      properties:
        by: {type: string}
        at: {type: string, format: date-time}
        url: {type: string}
        posted: {type: array, nullable: true, items: {$ref: "#/components/schemas/Span"}}
        text: {type: string}
        fields: {type: object, nullable: true, additionalProperties: {type: string}}
    Notice:
      type: object
      required: [kind, tone]
      properties:
        kind: {type: string}
        tone: {type: string}
        title: {type: string}
        headline: {type: array, nullable: true, items: {$ref: "#/components/schemas/Span"}}
        quote: {type: string}
        diff: {type: string}
        lines: {type: array, nullable: true, items: {type: array, nullable: true, items: {$ref: "#/components/schemas/Span"}}}
        list: {type: array, nullable: true, items: {type: array, nullable: true, items: {$ref: "#/components/schemas/Span"}}}
        next: {type: array, nullable: true, items: {$ref: "#/components/schemas/Action"}}
        task: {$ref: "#/components/schemas/Task"}
    Obstacle:
      type: object
      required: [kind, why]
      properties:
        kind: {type: string}
        item: {type: string}
        why: {type: array, nullable: true, items: {$ref: "#/components/schemas/Span"}}
        action: {$ref: "#/components/schemas/Action"}
    Queue:
      type: object
      required: [needs_cos, cursor, digests]
      properties:
        needs_cos: {type: boolean}
        cursor: {type: string}
        digests: {type: array, nullable: true, items: {$ref: "#/components/schemas/Digest"}}
    Ref:
      type: object
      required: [name]
      properties:
        name: {type: string}
        title: {type: string}
        state: {type: string}
        url: {type: string}
    Repo:
      type: object
      required: [name, mode, role]
      properties:
        name: {type: string}
        mode: {type: string}
        role: {type: string}
    Repos:
      type: object
      required: [login, repos]
      properties:
        login: {type: string}
        repos: {type: array, nullable: true, items: {$ref: "#/components/schemas/Repo"}}
    Row:
      type: object
      required: [what]
      properties:
        task: {$ref: "#/components/schemas/Ref"}
        since: {type: string, format: date-time}
        what: {type: array, nullable: true, items: {$ref: "#/components/schemas/Span"}}
        quote: {type: string}
        action: {$ref: "#/components/schemas/Action"}
    Ruling:
      type: object
      required: [ruled, task]
      properties:
        ruled: {type: boolean}
        by: {$ref: "#/components/schemas/Actor"}
        refusals: {type: array, nullable: true, items: {$ref: "#/components/schemas/Obstacle"}}
        events: {type: array, nullable: true, items: {$ref: "#/components/schemas/Event"}}
        task: {$ref: "#/components/schemas/Status"}
    Section:
      type: object
      required: [kind, title, tone, rows]
      properties:
        kind: {type: string}
        title: {type: string}
        tone: {type: string}
        queue: {type: boolean}
        rows: {type: array, nullable: true, items: {$ref: "#/components/schemas/Row"}}
    Span:
      type: object
      required: [text]
      properties:
        kind: {type: string}
        text: {type: string}
        url: {type: string}
    Status:
      type: object
      required: [repo, number, url, title, state, tone, headline, facts, may_work, cursor, behind, created, updated]
      properties:
        repo: {type: string}
        number: {type: integer}
        url: {type: string}
        title: {type: string}
        state: {type: string}
        revision: {type: integer}
        builder: {type: string}
        priority: {type: string}
        due: {type: string}
        tone: {type: string}
        headline: {type: string}
        facts: {type: array, nullable: true, items: {$ref: "#/components/schemas/Span"}}
        may_work: {type: boolean}
        obstacles: {type: array, nullable: true, items: {$ref: "#/components/schemas/Obstacle"}}
        items: {type: array, nullable: true, items: {$ref: "#/components/schemas/Item"}}
        notes: {type: array, nullable: true, items: {type: array, nullable: true, items: {$ref: "#/components/schemas/Span"}}}
        next: {type: array, nullable: true, items: {$ref: "#/components/schemas/Action"}}
        lane: {$ref: "#/components/schemas/Lane"}
        goal: {$ref: "#/components/schemas/Ref"}
        frontier: {$ref: "#/components/schemas/Frontier"}
        objective: {type: string}
        criteria: {type: array, nullable: true, items: {type: string}}
        standing: {type: array, nullable: true, items: {$ref: "#/components/schemas/Item"}}
        decisions: {type: array, nullable: true, items: {$ref: "#/components/schemas/Note"}}
        handoff: {$ref: "#/components/schemas/Note"}
        risks: {type: array, nullable: true, items: {$ref: "#/components/schemas/Note"}}
        dependencies: {type: array, nullable: true, items: {$ref: "#/components/schemas/Ref"}}
        unsaid: {type: array, nullable: true, items: {$ref: "#/components/schemas/Notice"}}
        history: {type: array, nullable: true, items: {$ref: "#/components/schemas/Event"}}
        cursor: {type: string}
        behind: {type: boolean}
        replayed: {type: boolean}
        author: {type: string}
        created: {type: string, format: date-time}
        updated: {type: string, format: date-time}
        definition: {type: string}
        hops: {type: integer}
    Task:
      type: object
      required: [repo, number, url, title, state, tone, headline, facts, may_work]
      properties:
        repo: {type: string}
        number: {type: integer}
        url: {type: string}
        title: {type: string}
        state: {type: string}
        revision: {type: integer}
        builder: {type: string}
        priority: {type: string}
        due: {type: string}
        tone: {type: string}
        headline: {type: string}
        facts: {type: array, nullable: true, items: {$ref: "#/components/schemas/Span"}}
        may_work: {type: boolean}
        obstacles: {type: array, nullable: true, items: {$ref: "#/components/schemas/Obstacle"}}
        items: {type: array, nullable: true, items: {$ref: "#/components/schemas/Item"}}
        notes: {type: array, nullable: true, items: {type: array, nullable: true, items: {$ref: "#/components/schemas/Span"}}}
        next: {type: array, nullable: true, items: {$ref: "#/components/schemas/Action"}}
        lane: {$ref: "#/components/schemas/Lane"}
        goal: {$ref: "#/components/schemas/Ref"}
        frontier: {$ref: "#/components/schemas/Frontier"}
        objective: {type: string}
        criteria: {type: array, nullable: true, items: {type: string}}
        standing: {type: array, nullable: true, items: {$ref: "#/components/schemas/Item"}}
        decisions: {type: array, nullable: true, items: {$ref: "#/components/schemas/Note"}}
        handoff: {$ref: "#/components/schemas/Note"}
        risks: {type: array, nullable: true, items: {$ref: "#/components/schemas/Note"}}
        dependencies: {type: array, nullable: true, items: {$ref: "#/components/schemas/Ref"}}
        unsaid: {type: array, nullable: true, items: {$ref: "#/components/schemas/Notice"}}
        history: {type: array, nullable: true, items: {$ref: "#/components/schemas/Event"}}
    Tasks:
      type: object
      required: [tasks]
      properties:
        tasks: {type: array, nullable: true, items: {$ref: "#/components/schemas/Status"}}
        next: {type: integer}
    Week:
      type: object
      required: [live_tasks, done, directions, contradictions, directions_per_task, halts_ended, median_resolve_seconds, frequent, lines]
      properties:
        live_tasks: {type: integer}
        done: {type: integer}
        directions: {type: integer}
        contradictions: {type: integer}
        directions_per_task: {type: number}
        halts_ended: {type: integer}
        median_resolve_seconds: {type: integer}
        frequent: {type: boolean}
        lines: {type: array, nullable: true, items: {type: array, nullable: true, items: {$ref: "#/components/schemas/Span"}}}
