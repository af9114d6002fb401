package reporting_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/internal/doctor"
	"github.com/hookd/hookd/internal/timeline"
	"github.com/hookd/hookd/internal/webhook/webhooktest"
	"github.com/hookd/hookd/test/harness"
)

func TestPushesExplainAndDoctorSayWhatBecameOfEachDelivery(t *testing.T) {
	e := harness.New(t, "--log-level", "debug")
	u := newUser(e)
	e.Deploy("web", settings("web", "1"))

	synced := u.pushOf(e.Push(settings("web", "2")), timeline.Done)
	require.Len(t, synced.Apps, 1)
	assert.Equal(t, timeline.ResultSynced, synced.Apps[0].Result)
	assert.Positive(t, synced.Apps[0].Millis)
	for _, message := range []string{"webhook received", "push planned", "sync ended", "push handled"} {
		line := regexp.MustCompile(`"msg":"` + message + `".*"delivery":"` + synced.Delivery + `"`)
		e.Eventually(func() error { return harness.Expect(line.MatchString(e.Hookd.Log()), "the log has no %s", line) })
	}
	skipped := u.pushOf(e.Push(harness.Files{"web/settings.yaml": "# a comment\n" + harness.Versioned("web", "2")}), timeline.Done)
	assert.Equal(t, timeline.ResultSkipped, skipped.Apps[0].Result)

	one, two := e.Commit(e.Repo, settings("web", "3")), e.Commit(e.Repo, settings("web", "4"))
	e.Announce(two)
	into := u.pushOf(two.After, timeline.Done)
	e.Announce(one)
	assert.Equal(t, into.Delivery, u.pushOf(one.After, timeline.Folded).FoldedInto)

	e.Hookd.Idle()
	e.Hookd.API.Take()
	code := e.Push(harness.Files{"main.go": "package main"})
	e.Hookd.Idle()
	assert.Empty(t, e.Hookd.API.Take(), "a code-only push makes no request")
	u.pushOf(code, timeline.Unaffected)
	explained := decode[timeline.Explanation](t, u.run("explain", "web", "-o", "json"), 0)
	assert.Equal(t, timeline.StateLive, explained.State)
	assert.Equal(t, []string{"web/settings.yaml"}, explained.Inputs[0].Files)
	assert.Equal(t, code, explained.LastPush.To)
	assert.False(t, explained.LastPush.Affected)
	absent := u.run("explain", "absent")
	assert.Equal(t, 20, absent.code)
	assert.Contains(t, absent.stderr, "hookd: there is no such application")

	aside, err := e.Repo.Write("feature", settings("web", "5"))
	require.NoError(t, err)
	e.Announce(aside)
	u.pushOf(aside.After, timeline.Ignored)
	for _, finding := range decode[[]doctor.Finding](t, u.run("doctor", "-o", "json"), 0) {
		assert.Equal(t, doctor.OK, finding.Verdict, "%+v", finding)
	}

	stray := webhooktest.Push{RepoURL: strings.Replace(e.Repo.URL(), ".git", "s.git", 1), Ref: "refs/heads/main", Before: code, After: strings.Repeat("b", 40)}
	_, err = webhooktest.Send(t.Context(), e.Hookd.URL+"/api/webhook", harness.Secret, stray)
	require.NoError(t, err)
	assert.Equal(t, synced.Repository, u.pushOf(stray.After, timeline.Unmatched).Nearest)
	_, err = webhooktest.Send(t.Context(), e.Hookd.URL+"/api/webhook", "wrong", stray)
	require.Error(t, err)
	listed := u.run("pushes").stdout
	assert.Regexp(t, `refused +the signature`, listed)

	e.Repo.SetDown(true)
	u.pushOf(e.Push(settings("web", "6")), timeline.Failed)
	sick := u.run("doctor")
	assert.Equal(t, 1, sick.code)
	assert.Regexp(t, `failed +repositories .*503`, sick.stdout)
	assert.Regexp(t, `warning +webhook +no application uses`, sick.stdout)
	t.Log("\n", listed, u.run("explain", "web").stdout, sick.stdout)
}
