package bench_test

import (
	"flag"
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/test/harness"
)

var generatedApps = flag.Int("generated-apps", 1000, "how many apps the set of BenchmarkApplicationSet starts with")

// BenchmarkApplicationSet times, from the webhook to the object's change, a push that adds a folder to a large set
// and a push that edits one of its apps, in turns. It reports their medians, and the API requests of a push of code.
//
//	go test ./test/bench -run '^$' -bench ApplicationSet -benchtime 15x -generated-apps 1000
func BenchmarkApplicationSet(b *testing.B) {
	e := harness.Prepare(b, nil)
	e.Start()
	deployGeneratedApps(e, *generatedApps)

	var edits, additions []time.Duration
	for round := 0; b.Loop(); round++ {
		edits = append(edits, timeFolderPush(e, fmt.Sprintf("app-%d", round%*generatedApps), strconv.Itoa(round)))
		additions = append(additions, timeFolderPush(e, fmt.Sprintf("added-%d", round), "new"))
	}

	settleSet(e)
	before := e.Hookd.API.Total()
	e.Push(harness.Files{"src/main.go": "package main"})
	settleSet(e)
	requests := e.Hookd.API.Total() - before

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medianMillis(edits), "one-app-ms")
	b.ReportMetric(medianMillis(additions), "new-folder-ms")
	b.ReportMetric(medianMillis(additions)/medianMillis(edits), "new-folder/one-app")
	b.ReportMetric(float64(requests), "code-push-requests")
	require.Zero(b, requests, "API requests for a push of code")
}

func folderOf(app, value string) (path, manifest string) {
	return "apps/" + app + "/config.yaml", harness.ConfigMap(app, "v", value)
}

func deployGeneratedApps(e *harness.Env, count int) {
	files := harness.Files{}
	for i := range count {
		path, manifest := folderOf(fmt.Sprintf("app-%d", i), "first")
		files[path] = manifest
	}
	e.Commit(e.Repo, files)
	e.CreateSet("apps")
	for i := range count {
		e.WaitSynced(fmt.Sprintf("app-%d", i), "")
	}
}

// settleSet outlasts the debounce window, and the second by which a set puts off its own status.
func settleSet(e *harness.Env) {
	e.Hookd.Idle()
	e.Hookd.Idle()
}

func timeFolderPush(e *harness.Env, app, value string) time.Duration {
	change := func(value string) harness.Files {
		path, manifest := folderOf(app, value)
		return harness.Files{path: manifest}
	}
	return timePush(e, change, app, value, func() { settleSet(e) })
}
