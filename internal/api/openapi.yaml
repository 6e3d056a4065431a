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
