// Package e2e tests Gatehouse with the real agent clients, against a mock model.
//
// Install the pinned clients and name their folder:
//
//	npm install --prefix internal/testsupport/e2e/clients --ignore-scripts --no-package-lock
//	node internal/testsupport/e2e/clients/node_modules/@anthropic-ai/claude-code/install.cjs
//	GATEHOUSE_CLIENTS=$PWD/internal/testsupport/e2e/clients go test ./internal/testsupport/e2e
//
// A client gets a cleared environment, a throw-away home and a dummy key. Where
// Linux allows it, the suite runs in a network namespace with only loopback.
package e2e
