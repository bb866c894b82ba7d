# tools/run goreleaser release --snapshot --clean builds the archives into dist/.
version: 2
project_name: descent

builds:
  - main: ./cmd/descent
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=true]
    # The go command stamps the version, as it does for go install.
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, "README*", "CHANGELOG*", docs, examples]

checksum:
  name_template: checksums.txt

release:
  disable: true

changelog:
  disable: true
