version: "2"
run:
  timeout: 8m
linters:
  default: standard
  disable:
    - govet # make lint runs go vet itself
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - revive
    - unconvert
    - usestdlibvars
  settings:
    misspell:
      ignore-rules: [mosquitto, noteable] # a broker, and a field of GitLab's
  exclusions:
    presets: [std-error-handling]
    paths: [testdata, node_modules]
formatters:
  enable: [gofmt]
issues:
  max-same-issues: 0
