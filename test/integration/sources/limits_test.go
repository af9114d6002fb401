package sources_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hookd/hookd/test/harness"
)

func TestARunawayTemplateFailsItsAppAlone(t *testing.T) {
	e := harness.New(t, "--render-timeout=3s", "--workers=1")
	files := chart("endless", "1.0.0")
	files["endless/templates/loop.yaml"] = "{{ range 1000000000 }}{{ range 1000000000 }}{{ end }}{{ end }}"
	e.Commit(e.Repo, files)
	e.CreateApp("endless", harness.Automated)

	e.Deploy("web", harness.Files{"web/a.yaml": harness.Versioned("a", "1")})
	assert.Contains(t, e.WaitCondition("endless", "ComparisonError", "limit"), "3s")

	e.WaitSynced("endless", e.Push(harness.Files{"endless/templates/loop.yaml": harness.Gone}))
}

// It runs before the parallel tests, which it would starve.
func TestOneChangeToAnAppOfFiveThousandObjectsCostsOneWrite(t *testing.T) {
	const fileCount, perFile = 50, 100
	e := harness.Prepare(t, nil)
	e.Start()
	files := harness.Files{"big/one.yaml": harness.Versioned("one", "1")}
	for i := range fileCount {
		var text strings.Builder
		for j := range perFile {
			text.WriteString("---\n" + harness.Versioned(fmt.Sprintf("c-%d-%d", i, j), "1"))
		}
		files[fmt.Sprintf("big/%d.yaml", i)] = text.String()
	}
	began := time.Now()
	e.Commit(e.Repo, files)
	e.CreateApp("big", harness.Automated)
	// Creating objects is the API server's work, and may outlast one wait on a loaded machine.
	for done := 1000; done <= fileCount*perFile; done += 1000 {
		e.Eventually(func() error { return harness.Expect(e.Hookd.API.Total() >= done, "fewer than %d requests", done) })
	}
	assert.Len(t, e.WaitSynced("big", "").Status.Resources, fileCount*perFile+1)
	t.Logf("the first sync took %s and %d requests", time.Since(began), e.Hookd.API.Total())
	e.Hookd.Idle()
	e.Hookd.API.Take()

	push := e.Commit(e.Repo, harness.Files{"big/one.yaml": harness.Versioned("one", "2")})
	began = time.Now()
	e.Announce(push)
	e.WaitVersion("one", "2")
	t.Logf("the change took %s", time.Since(began))
	e.WaitSynced("big", push.After)
	e.Hookd.Idle()
	requests := e.Hookd.API.Take()
	assert.Len(t, harness.Writes(requests, "/configmaps"), 1)
	assert.LessOrEqual(t, len(requests), 5, requests)
}
