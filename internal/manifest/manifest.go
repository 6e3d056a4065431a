// Package manifest holds the App's manifest. Its source is app.yml at the top
// level, which go:embed cannot reach: edit that, and run go generate.
package manifest

import _ "embed"

//go:generate cp ../../app.yml app.yml

// YAML is app.yml.
//
//go:embed app.yml
var YAML []byte
