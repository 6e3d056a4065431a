version: "2"
linters:
  enable: [bodyclose, depguard, errorlint, misspell, nilerr, unconvert, unparam, usetesting]
  exclusions:
    presets: [std-error-handling]
  settings:
    depguard:
      rules:
        client:
          files: ["!**/internal/github/**", "!$test"]
          deny:
            - {pkg: github.com/google/go-github, desc: only internal/github uses the GitHub client}
formatters:
  enable: [gofmt]
