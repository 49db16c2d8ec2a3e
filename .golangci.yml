version: "2"
linters:
  enable:
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - lll
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    # The layers of docs/architecture.md. A package name also covers the packages beneath it.
    depguard:
      rules:
        pure:
          list-mode: strict
          files:
            - "**/decide/*.go"
            - "**/internal/suite/testcode/*.go"
            - "**/plancore/*.go"
            - "**/risk/*.go"
            - "!$test"
          allow:
            - $gostd
            - github.com/agnivade/levenshtein
            - github.com/tidwall/gjson
            - golang.org/x/text
            - github.com/gatehouse/gatehouse/internal/files/adlc
            - github.com/gatehouse/gatehouse/internal/files/canonjson
            - github.com/gatehouse/gatehouse/internal/files/signers
            - github.com/gatehouse/gatehouse/internal/files/textfile
            - github.com/gatehouse/gatehouse/internal/pattern
            - github.com/gatehouse/gatehouse/internal/settings
            - github.com/gatehouse/gatehouse/internal/suite/testcode
            - github.com/gatehouse/gatehouse/risk
            - github.com/gatehouse/gatehouse/ticket
          deny:
            - {pkg: net, desc: &pure facts come in as data}
            - {pkg: os, desc: *pure}
            - {pkg: syscall, desc: *pure}
            - {pkg: time, desc: *pure}
        plumbing:
          list-mode: lax
          files:
            - "**/internal/cli/**"
            - "**/internal/files/**"
            - "**/internal/git/**"
            - "**/internal/pattern/**"
            - "!$test"
          allow:
            - github.com/gatehouse/gatehouse/internal/cli
            - github.com/gatehouse/gatehouse/internal/files
            - github.com/gatehouse/gatehouse/internal/git
            - github.com/gatehouse/gatehouse/internal/pattern
          deny:
            - {pkg: github.com/gatehouse/gatehouse/, desc: plumbing imports nothing above it}
        records:
          list-mode: lax
          files:
            - "**/depthsignal/*.go"
            - "**/internal/ledger/**"
            - "**/override/*.go"
            - "!$test"
          allow:
            - github.com/gatehouse/gatehouse/internal/files
            - github.com/gatehouse/gatehouse/internal/git
            - github.com/gatehouse/gatehouse/internal/ledger
            - github.com/gatehouse/gatehouse/internal/pattern
            - github.com/gatehouse/gatehouse/override
          deny:
            - {pkg: github.com/gatehouse/gatehouse/, desc: records import only plumbing}
        ticket:
          list-mode: lax
          files:
            - "**/ticket/*.go"
            - "!$test"
          allow:
            - github.com/gatehouse/gatehouse/internal/files
            - github.com/gatehouse/gatehouse/internal/pattern
          deny:
            - {pkg: github.com/gatehouse/gatehouse/, desc: "the pure packages import ticket, so it may not bring in git or the ledger"}
        below-gates:
          files:
            - "**/hooks/*.go"
            - "**/internal/install/**"
            - "**/internal/plan/planfile/**"
            - "**/internal/rules/**"
            - "**/internal/settings/**"
            - "**/internal/suite/harness/**"
            - "!$test"
          deny:
            - {pkg: github.com/gatehouse/gatehouse/internal/gate, desc: the gates import this package}
        hook:
          list-mode: lax
          files:
            - "**/cmd/agb-hook/*.go"
            - "**/cmd/build-gate/*.go"
            - "**/cmd/rails-guard/*.go"
            - "**/hooks/*.go"
            - "**/internal/gate/**"
            - "**/internal/install/**"
            - "!**/internal/install/bootstrap/**"
            - "!**/internal/install/doctor/**"
            - "**/internal/plan/planfile/**"
            - "**/internal/rules/**"
            - "**/internal/settings/**"
            - "**/internal/suite/harness/**"
            - "**/internal/suite/testcode/*.go"
            - "!$test"
          allow:
            - github.com/gatehouse/gatehouse/internal/plan/planfile
          deny:
            - {pkg: github.com/gatehouse/gatehouse/internal/agent, desc: &agb only agb links this}
            - {pkg: github.com/gatehouse/gatehouse/internal/install/bootstrap, desc: *agb}
            - {pkg: github.com/gatehouse/gatehouse/internal/install/doctor, desc: *agb}
            - {pkg: github.com/gatehouse/gatehouse/internal/mcpserver, desc: *agb}
            - {pkg: github.com/gatehouse/gatehouse/internal/plan, desc: *agb}
            - {pkg: github.com/gatehouse/gatehouse/internal/proc, desc: *agb}
            - {pkg: github.com/gatehouse/gatehouse/internal/run, desc: *agb}
            - {pkg: github.com/gatehouse/gatehouse/internal/suite/sandbox, desc: *agb}
            - {pkg: github.com/gatehouse/gatehouse/internal/suite/scratch, desc: *agb}
            - {pkg: github.com/gatehouse/gatehouse/internal/suite/testfiles, desc: *agb}
            - {pkg: github.com/gatehouse/gatehouse/internal/suite/verify, desc: *agb}
        heavy-libraries:
          files:
            - "$all"
            - "!**/internal/mcpserver/**"
            - "!**/internal/plan/compile/**"
            - "!**/internal/plan/source/**"
            - "!**/internal/suite/sandbox/**"
            - "!$test"
          deny:
            - {pkg: github.com/landlock-lsm, desc: &heavy it slows the start of every hook}
            - {pkg: github.com/ledongthuc/pdf, desc: *heavy}
            - {pkg: github.com/modelcontextprotocol, desc: *heavy}
            - {pkg: github.com/yuin/goldmark, desc: *heavy}
    gocognit:
      min-complexity: 25
    lll:
      line-length: 120
      tab-width: 1
  exclusions:
    presets:
      - std-error-handling
    rules:
      - linters: [lll]
        path: _test\.go$
      - linters: [lll]
        source: ^//go:generate
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
