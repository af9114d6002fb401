package expand_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/internal/appset/expand"
)

func TestFlatSyntaxLeavesUnknownKeys(t *testing.T) {
	text, err := expand.NewEngine(t.Context(), expand.Syntax{}).Text("{{ a }}-{{path[0]}}-{{ b }}-{{", expand.Params{"a": "{{path[0]}}", "path[0]": "x"})
	require.NoError(t, err)
	assert.Equal(t, "{{path[0]}}-x-{{ b }}-{{", text)
}

func TestGoTemplatesHaveSprigAndArgoCDsFunctions(t *testing.T) {
	params := expand.Params{"name": "Feat/Some_Long Name", "m": map[string]any{"k": "v"}, "list": []any{"a", "b"}}
	for text, want := range map[string]string{
		`{{.name | normalize}}`:                                      "feat-some-long-name",
		`{{.name | slugify 12}} {{.name | slugify 12 false}}`:        "feat-some feat-some-lo",
		`{{toYaml .m}} {{(fromYaml "a: 1").a}}`:                      "k: v 1",
		`{{.absent}} {{.absent | default "d"}}`:                      "<no value> d",
		`{{range .list}}{{.}}s{{break}}{{end}}{{printf "%03d" 7}}`:   "as007",
		`{{define "x"}}[{{.}}]{{end}}{{template "x" .m.k}}`:          "[v]",
		`{{$_ := set .m "k" "w"}}{{.m.k}} {{eq .m.k "w"}} {{.none}}`: "w true <no value>",
		`{{slice .list 1}} {{dig "m" "k" "" .}}`:                     "[b] v",
	} {
		got, err := expand.NewEngine(t.Context(), expand.Syntax{Go: true}).Text(text, params)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	assert.Equal(t, map[string]any{"k": "v"}, params["m"], "a template cannot change its parameters")
}

func TestTheEnvironmentIsOutOfReach(t *testing.T) {
	_, err := expand.NewEngine(t.Context(), expand.Syntax{Go: true}).Text(`{{env "HOME"}}`, nil)
	assert.ErrorContains(t, err, `function "env" is not defined`)
}

func TestRunawayTemplatesAreStopped(t *testing.T) {
	for name, text := range map[string]string{
		"silent loop":      `{{range 100000000000}}{{end}}`,
		"recursion":        `{{define "a"}}{{template "a"}}{{end}}{{template "a"}}`,
		"deep nesting":     strings.Repeat("{{if 1}}", 200) + strings.Repeat("{{end}}", 200),
		"output":           `{{range 900000}}0123456789{{end}}`,
		"repeat":           `{{repeat 1000000000 "abc"}}`,
		"until":            `{{until 1000000000}}`,
		"padding":          `{{printf "%900000d" (until 1000)}}`,
		"doubling text":    `{{$s := "x"}}{{range 60}}{{$s = print $s $s}}{{end}}`,
		"doubling list":    `{{$l := list 1}}{{range 60}}{{$l = list $l $l}}{{end}}`,
		"map inside self":  `{{$d := dict}}{{$_ := set $d "d" $d}}{{$d}}`,
		"growth by a part": `{{$d := dict}}{{$l := list $d $d $d $d}}{{$_ := set $d "k" (repeat 3000000 "x")}}{{eq $l $l}}`,
	} {
		_, err := expand.NewEngine(t.Context(), expand.Syntax{Go: true}).Text(text, nil)
		assert.ErrorIs(t, err, expand.ErrLimit, name)
	}
}
