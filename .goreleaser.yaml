# One archive for each system, holding the four static binaries.
# To build them without publishing: goreleaser release --snapshot --clean
version: 2
project_name: gatehouse

builds:
  - &static
    id: agb
    main: ./cmd/agb
    binary: agb
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: -s -w -X github.com/gatehouse/gatehouse/internal/cli.Version=v{{ .Version }}
    mod_timestamp: "{{ .CommitTimestamp }}"
  - { <<: *static, id: agb-hook, main: ./cmd/agb-hook, binary: agb-hook }
  - { <<: *static, id: build-gate, main: ./cmd/build-gate, binary: build-gate }
  - { <<: *static, id: rails-guard, main: ./cmd/rails-guard, binary: rails-guard }

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, CHANGELOG.md, docs/*, examples/*.*, schemas/*.json]

release:
  draft: true
