package artifact

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnIndexIsReadHoweverItIsLaidOut(t *testing.T) {
	want := []chartVersion{{Version: "1.10", URLs: []string{"a.tgz"}}}
	for name, index := range map[string]string{
		"as Helm writes it":  "apiVersion: v1\nentries:\n  db:\n  - description: |\n      web:\n\n      entries:\n  web:\n  - urls:\n    - a.tgz\n    version: \"1.10\"\n  web-old:\n  - version: 9.0.0\ngenerated: now\n",
		"indented and last":  "apiVersion: v1\r\nentries:\r\n    # a comment\r\n    \"web\":\r\n        - version: 1.10\r\n          urls: [a.tgz]\r\n",
		"flow style":         "apiVersion: v1\nentries: {web: [{version: '1.10', urls: [a.tgz]}]}",
		"flow on a new line": "apiVersion: v1\nentries:\n  {web: [{version: '1.10', urls: [a.tgz]}]}",
		"with anchors":       "apiVersion: v1\nentries:\n  db:\n  - urls: &u [a.tgz]\n  web:\n  - version: '1.10'\n    urls: *u\n",
		"JSON":               `{"apiVersion": "v1", "entries": {"web": [{"version": "1.10", "urls": ["a.tgz"]}]}}`,
	} {
		got, err := parseIndex([]byte(index), "web")
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
		got, err = parseIndex([]byte(index), "absent")
		require.NoError(t, err, name)
		assert.Empty(t, got, name)
	}
	_, err := parseIndex([]byte("<html>Sign in</html>"), "web")
	assert.EqualError(t, err, "not the index of a Helm repository")
}

func TestIndexTooLargeToParseWhole(t *testing.T) {
	index := bytes.NewBufferString("apiVersion: v1\nentries:\n")
	for chart := 0; index.Len() < 2*maxYAMLBytes; chart++ {
		fmt.Fprintf(index, "  chart-%d:\n", chart)
		for version := range 100 {
			fmt.Fprintf(index, "  - description: %s\n    version: 1.%d.0\n", strings.Repeat("text ", 200), version)
		}
	}
	versions, err := parseIndex(index.Bytes(), "chart-300")
	require.NoError(t, err)
	assert.Len(t, versions, 100)
}

func TestNoParserIsGivenMoreThanItsLimit(t *testing.T) {
	for name, c := range map[string]struct {
		layout  string
		padding int
	}{
		"one chart in YAML": {"apiVersion: v1\nentries:\n  web:\n  - description: %s\n", maxYAMLBytes},
		"flow style":        {"apiVersion: v1\nentries: {web: [], db: [{description: %s}]}", maxYAMLBytes},
		"one chart in JSON": {`{"apiVersion": "v1", "entries": {"web": [{"description": "%s"}]}}`, maxYAMLBytes},
		"all of the JSON":   {`{"apiVersion": "v1", "entries": {"web": [], "db": [{"description": "%s"}]}}`, maxJSONBytes},
	} {
		_, err := parseIndex(fmt.Appendf(nil, c.layout, "x"), "web")
		require.NoError(t, err, name)
		_, err = parseIndex(fmt.Appendf(nil, c.layout, strings.Repeat("x", c.padding)), "web")
		assert.ErrorContains(t, err, "more than the limit", name)
	}
}
