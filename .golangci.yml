version: "2"
run:
  build-tags: [bench, browser, conformance, node, slow]
linters:
  enable: [bodyclose, depguard, errorlint, misspell, nilerr, unconvert, unparam, usetesting]
  exclusions:
    presets: [std-error-handling]
  settings:
    # The import directions of docs/architecture.md.
    depguard:
      rules:
        client:
          files: ["!**/internal/github/**", "!$test"]
          deny:
            - {pkg: github.com/google/go-github, desc: only internal/github uses the GitHub client}
        pure:
          files: ["**/internal/record/**", "**/internal/protocol/**", "**/internal/view/**", "**/internal/render/**", "!$test"]
          deny:
            - {pkg: os, desc: "pure packages do no I/O"}
            - {pkg: net/http, desc: "pure packages do no I/O"}
            - {pkg: database/sql, desc: "pure packages do no I/O"}
        record:
          files: ["**/internal/record/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: heed/, desc: "record imports nothing of Heed's"}
        protocol:
          files: ["**/internal/protocol/**", "!$test"]
          list-mode: lax
          allow: [heed/internal/protocol, heed/internal/record, heed/internal/secret]
          deny:
            - {pkg: heed/, desc: "the rules depend on no edge"}
        config:
          files: ["**/internal/config/**", "!$test"]
          list-mode: lax
          allow: [heed/internal/protocol]
          deny:
            - {pkg: heed/, desc: "config only turns a file into a policy"}
        presentation:
          files: ["**/internal/view/**", "**/internal/render/**", "!$test"]
          list-mode: lax
          allow: [heed/internal/protocol, heed/internal/record, heed/internal/secret, heed/internal/view]
          deny:
            - {pkg: heed/, desc: "view and render are pure"}
        adapters:
          files: ["**/internal/github/**", "**/internal/store/**", "**/internal/notify/**", "!$test"]
          deny:
            - {pkg: heed/internal/intake, desc: "the stages use these packages, never the other way"}
            - {pkg: heed/internal/reconcile, desc: "the stages use these packages, never the other way"}
            - {pkg: heed/internal/publish, desc: "the stages use these packages, never the other way"}
            - {pkg: heed/internal/server, desc: "the stages use these packages, never the other way"}
        intake:
          files: ["**/internal/intake/**", "!$test"]
          deny:
            - {pkg: heed/internal/reconcile, desc: "the stages meet only in the store"}
            - {pkg: heed/internal/publish, desc: "the stages meet only in the store"}
        reconcile:
          files: ["**/internal/reconcile/**", "!$test"]
          deny:
            - {pkg: heed/internal/intake, desc: "the stages meet only in the store"}
            - {pkg: heed/internal/publish, desc: "the stages meet only in the store"}
        publish:
          files: ["**/internal/publish/**", "!$test"]
          deny:
            - {pkg: heed/internal/intake, desc: "the stages meet only in the store"}
            - {pkg: heed/internal/reconcile, desc: "the stages meet only in the store"}
        sandbox:
          files: ["**/internal/sandbox/**", "!$test"]
          list-mode: lax
          allow: [heed/internal/sandbox]
          deny:
            - {pkg: heed/, desc: "the sandbox follows GitHub, not Heed"}
formatters:
  enable: [gofmt]
