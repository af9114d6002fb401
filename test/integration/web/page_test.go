package web_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/test/harness"
)

const markup = "<img src=x onerror=alert(1)>"

func TestAnIncidentIsHandledInTheBrowser(t *testing.T) {
	e := harness.New(t)
	alice := newUser(e, "alice", operator)
	b := openTab(e)

	b.open("/applications")
	b.logIn("wrong")
	b.see(".failure", "does not accept this token")
	b.look("login")
	b.logIn(alice.token)
	b.see("h2", "No applications yet")
	b.look("empty")

	// Nothing below reloads the page: it follows the cluster by itself.
	e.Deploy("checkout", harness.Files{
		"checkout/settings.yaml": harness.ConfigMap("settings", "banner", "welcome"), "checkout/web.yaml": harness.Deployment("checkout", "checkout:1"),
		"checkout/legacy.yaml": harness.Annotated(harness.ConfigMap("legacy"), "sync-options", "Prune=confirm"),
	}, fmt.Sprintf("spec: {info: [{name: Runbook, value: 'https://wiki.example/checkout'}, {name: %q, value: 'javascript:alert(1)'}]}", markup))
	e.Deploy("search", harness.Files{"search/index.yaml": harness.ConfigMap("index")})
	b.see(".pager", "2 applications")
	b.press("/")
	// The driver types a key even if the page has taken it as a shortcut.
	b.until("document.activeElement.id === 'search' && !document.activeElement.select()")
	b.press("check")
	b.see(".pager", "1 application")
	b.look("search")
	b.press(kb.ArrowDown + kb.Enter)
	b.see("h1", "checkout")
	b.see(".tree ul ul", "Pod")
	b.see("aside", markup)
	b.until(`!document.querySelector('main img, a[href^="javascript"]') && document.querySelector('a[href="https://wiki.example/checkout"]')`)

	b.press("gp")
	bad := e.Push(harness.Files{"checkout/settings.yaml": harness.ConfigMap("settings", "banner", markup)})
	b.see(".push", "Deployed checkout")
	b.click(".push a", bad[:7])
	b.click(".outcomes a", "checkout")

	b.click(".tabs a", "History")
	b.click(".history button", "Roll back")
	b.see("dialog", "Auto-sync will be paused")
	b.look("rollback")
	b.press("\r")
	b.until("!document.querySelector('dialog')")
	assert.Empty(t, e.Refresh("checkout").Annotations, "Enter alone must cancel")
	b.click(".history button", "Roll back")
	b.click("dialog .danger", "Roll back")
	e.WaitValue(harness.ConfigMaps, "settings", ".data.banner", "welcome")
	b.see(".notice", "Paused by "+e.Control+"/alice")
	b.click(".tabs a", "Diff")
	b.see("pre .good", markup)
	b.look("diff")
	b.click(".tabs a", "Why")
	b.see(".reads", "checkout/settings.yaml")
	b.look("why")
	b.click(".tabs a", "Events")
	b.see(".events", "asked for a rollback")
	b.look("events")

	e.WaitStatus("checkout", v1alpha1.SyncStatusOutOfSync, e.Push(harness.Files{
		"checkout/legacy.yaml":  harness.Gone,
		"checkout/migrate.yaml": harness.Annotated(harness.Job("migrate", "migrate:1"), "hook", "PreSync"),
	}))
	b.click(".tabs a", "Resources")
	b.see(".tree", "Not in git")
	b.click("#sync", "Sync")
	b.click("dialog label", "Prune")
	b.click("dialog .danger", "Sync and prune")
	e.FinishJob("migrate", true)
	e.ReadyDeployment("checkout")
	b.click(".notice button", "Review")
	b.see("dialog", "legacy")
	b.click("dialog .danger", "Approve deletion")
	e.WaitGone(harness.ConfigMaps, "legacy")
	b.click(".tabs a", "Last sync")
	b.see(".results", "PreSync hook")
	b.see("h2", "Succeeded")
	b.look("last-sync")

	b.click("#resume", "Resume")
	b.click("dialog [type=submit]", "Resume")
	b.click("#pause", "Pause")
	b.press("change freeze\r")
	b.see(".notice", "change freeze")
	b.click("#auto-sync", "On")
	b.click("dialog label", "Prune")
	b.see("dialog .danger", "Save and prune")
	b.click("dialog label", "Sync automatically")
	b.see("dialog .primary", "Save")
	b.click("dialog [type=submit]", "Save")
	b.see("#auto-sync", "Off")

	b.press("gs")
	b.see("h2", "No ApplicationSets")
	b.open("/applications/" + e.Control + "/absent")
	b.see(".empty", "no such application")
	b.click("[aria-label='Log out']", "")
	b.see("h1", "Log in")
	e.Hookd.Idle()
}
