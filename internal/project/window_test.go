package project_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hookd/hookd/internal/project"
)

var midnight = time.Date(2026, time.March, 28, 0, 0, 0, 0, time.UTC)

func at(hours float64) time.Time { return midnight.Add(time.Duration(hours * float64(time.Hour))) }

func daily(kind string, hour, hours int, extra ...string) string {
	return fmt.Sprintf(`{kind: %s, schedule: "0 %d * * *", duration: %dh, applications: ["*"], %s}`, kind, hour, hours, strings.Join(extra, ", "))
}

func ask(t require.TestingT, q project.WindowQuery, windows ...string) project.Block {
	q.App, q.Destination = app, prod
	return rulesOf(t, "syncWindows: ["+strings.Join(windows, ", ")+"]").Window(q)
}

func TestAWindowBlocksSyncsAndSaysUntilWhen(t *testing.T) {
	const manual, overrun = "manualSync: true", "syncOverrun: true"
	type query = project.WindowQuery
	for name, c := range map[string]struct {
		query   query
		windows []string
		until   float64 // 0: allowed
	}{
		"deny includes its start":       {query{Now: at(9)}, []string{daily("deny", 9, 2)}, 11},
		"deny excludes its end":         {query{Now: at(11)}, []string{daily("deny", 9, 2)}, 0},
		"deny beats allow":              {query{Now: at(10)}, []string{daily("allow", 8, 8), daily("deny", 9, 2)}, 11},
		"one open allow is enough":      {query{Now: at(10)}, []string{daily("allow", 1, 1), daily("allow", 9, 2)}, 0},
		"waits for the first allow":     {query{Now: at(5)}, []string{daily("allow", 1, 1), daily("allow", 9, 2)}, 9},
		"manual passes":                 {query{Now: at(10), Manual: true}, []string{daily("deny", 9, 2, manual)}, 0},
		"manual needs every window":     {query{Now: at(10), Manual: true}, []string{daily("deny", 9, 2, manual), daily("deny", 9, 3)}, 12},
		"manual outside allow":          {query{Now: at(5), Manual: true}, []string{daily("allow", 9, 2, manual)}, 0},
		"automated is not manual":       {query{Now: at(5)}, []string{daily("allow", 9, 2, manual)}, 9},
		"overrun into deny":             {query{Now: at(10), StartedAt: at(8)}, []string{daily("deny", 9, 2, overrun)}, 0},
		"overrun out of allow":          {query{Now: at(12), StartedAt: at(10)}, []string{daily("allow", 9, 2, overrun)}, 0},
		"no overrun unless asked":       {query{Now: at(10), StartedAt: at(8)}, []string{daily("deny", 9, 2)}, 11},
		"no overrun from a denied time": {query{Now: at(10), StartedAt: at(9.5)}, []string{daily("deny", 9, 2, overrun)}, 11},
		"winter time":                   {query{Now: at(1)}, []string{daily("allow", 9, 1, "timeZone: Europe/Paris")}, 8},
		"summer time starts overnight":  {query{Now: at(12)}, []string{daily("allow", 9, 1, "timeZone: Europe/Paris")}, 24 + 7},
		"overlapping starts are one":    {query{Now: at(9.5)}, []string{`{kind: deny, schedule: "* 9 * * *", duration: 1m, clusters: [prod]}`}, 10},
		"a date that never comes":       {query{Now: at(0)}, []string{`{kind: allow, schedule: "0 0 30 2 *", duration: 1h, clusters: [prod]}`}, 365 * 24},
	} {
		t.Run(name, func(t *testing.T) {
			block := ask(t, c.query, c.windows...)
			if c.until == 0 {
				assert.Zero(t, block)
				return
			}
			assert.Contains(t, block.Reason, "window of project team")
			assert.Equal(t, at(c.until), block.Until)
		})
	}
}

func TestAWindowBlocksOnlyTheAppsThatItSelects(t *testing.T) {
	for selectors, blocks := range map[string]bool{
		``:                                       false,
		`andOperator: true`:                      false,
		`applications: ["w*"]`:                   true,
		`clusters: ["https://prod.*"]`:           true,
		`namespaces: [shop], applications: [db]`: true,
		`namespaces: [shop], applications: [db], andOperator: true`: false,
		`namespaces: [shop], clusters: [prod], andOperator: true`:   true,
	} {
		block := ask(t, project.WindowQuery{Now: midnight}, `{kind: deny, schedule: "* * * * *", duration: 1h, `+selectors+`}`)
		assert.Equal(t, blocks, block.Reason != "", selectors)
	}
}

func TestWindowsAgreeWithAClockAndNeverOversleep(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var windows []string
		covered := map[string]*[24]bool{"allow": {}, "deny": {}}
		hasAllow := false
		for range rapid.IntRange(1, 4).Draw(t, "windows") {
			kind := rapid.SampledFrom([]string{"allow", "deny"}).Draw(t, "kind")
			start, hours := rapid.IntRange(0, 23).Draw(t, "start"), rapid.IntRange(1, 23).Draw(t, "hours")
			windows, hasAllow = append(windows, daily(kind, start, hours)), hasAllow || kind == "allow"
			for hour := range hours {
				covered[kind][(start+hour)%24] = true
			}
		}
		allowed := func(when time.Time) bool {
			return !covered["deny"][when.Hour()] && (!hasAllow || covered["allow"][when.Hour()])
		}
		now := at(float64(rapid.IntRange(0, 95).Draw(t, "quarter")) / 4)
		block := ask(t, project.WindowQuery{Now: now}, windows...)
		require.Equal(t, allowed(now), block.Reason == "")
		require.Equal(t, !allowed(now), block.Until.After(now))
		for when := now; when.Before(block.Until); when = when.Add(15 * time.Minute) {
			require.False(t, allowed(when), "sleeps through %s", when)
		}
	})
}
