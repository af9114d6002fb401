package objects_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/test/harness"
)

func TestACascadeRunsHooksAndWavesInOrderAndKeepsWhatIsProtected(t *testing.T) {
	e := harness.New(t)
	group, space := e.ID+".example.com", e.ID+"-extra"
	e.Deploy("web", harness.Files{"web/all.yaml": harness.Documents(
		config("early"), harness.Annotated(config("late"), "sync-wave", "1"), with("Delete=confirm", config("confirm")),
		with("Delete=false", config("kept")), harness.Annotated(config("helm"), "helm.sh/resource-policy", "keep"),
		crd(group), namespace(space), in(space, with("Delete=false", config("inside"))),
		harness.Annotated(harness.Job("backup", "work:1"), "hook", "PreDelete"),
		harness.Annotated(harness.Job("report", "work:1"), "hook", "PostDelete"),
	)}, harness.Cascading)
	assert.Empty(t, e.List(harness.Jobs, ""))
	e.Patch(harness.ConfigMaps, "late", "metadata: {finalizers: [example.com/hold]}")

	e.In(e.Control).Delete(harness.Applications, "web")
	e.FinishJob("backup", false)
	e.WaitCondition("web", v1alpha1.ConditionDeletionError, "backup")
	failed := uid(e, harness.Jobs, "backup")
	e.Delete(harness.Jobs, "backup")
	e.Eventually(func() error {
		now := e.Value(harness.Jobs, "backup", ".metadata.uid")
		return harness.Expect(now != "" && now != failed, "the hook has not been run again")
	})
	e.FinishJob("backup", true)

	e.WaitCondition("web", pruneHeld, "confirmation")
	assertAlive(e, harness.ConfigMaps, "early", "late", "confirm")
	approve(e, "web")
	waitDeleted(e, harness.ConfigMaps, "late")
	e.Hookd.Restart()
	e.Hookd.Idle()
	assertAlive(e, harness.ConfigMaps, "early")
	assert.Nil(t, e.Get(harness.Jobs, "report"))
	e.Patch(harness.ConfigMaps, "late", "metadata: {finalizers: null}")

	e.WaitExists(harness.Jobs, "report")
	assert.Nil(t, e.Get(harness.ConfigMaps, "early"))
	e.FinishJob("report", true)
	e.In(e.Control).WaitGone(harness.Applications, "web")
	e.WaitGone(harness.Jobs, "backup")
	e.WaitGone(harness.Jobs, "report")
	assertAlive(e, harness.ConfigMaps, "kept", "helm")
	assertAlive(e, harness.CRDs, "widgets."+group)
	assertAlive(e, harness.Namespaces, space)
	e.WaitEvent("/early: the application is being deleted")
}

func TestTheFinalizerDecidesWhatADeletionTakesAlong(t *testing.T) {
	e := harness.New(t)
	const finalizer = "metadata: {finalizers: [resources-finalizer.argocd.argoproj.io/%s]}"
	deploy := func(name string, patches ...string) {
		e.Deploy(name, harness.Files{name + "/a.yaml": config(name)}, patches...)
		e.Create(harness.ConfigMaps, object("v1", "ConfigMap", name+"-dependent", fmt.Sprintf(
			"  finalizers: [example.com/hold]\n  ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: %s, uid: %s, blockOwnerDeletion: true}]", name, uid(e, harness.ConfigMaps, name))))
	}
	deploy("plain", "spec: {revisionHistoryLimit: 0}")
	assert.Empty(t, e.App("plain").Status.History)
	e.PatchApp("plain", "spec: {revisionHistoryLimit: 1}")
	for _, value := range []string{"2", "3"} {
		assert.Len(t, e.WaitSynced("plain", e.Push(harness.Files{"plain/a.yaml": harness.Versioned("plain", value)})).Status.History, 1)
	}
	deleteApp(e, "plain")

	deploy("background", fmt.Sprintf(finalizer, "background"))
	deleteApp(e, "background")
	assert.Nil(t, e.Get(harness.ConfigMaps, "background"))

	deploy("foreground", fmt.Sprintf(finalizer, "foreground"))
	e.In(e.Control).Delete(harness.Applications, "foreground")
	waitDeleted(e, harness.ConfigMaps, "foreground-dependent")
	assert.NotNil(t, e.In(e.Control).Get(harness.Applications, "foreground"))
	e.Patch(harness.ConfigMaps, "foreground-dependent", "metadata: {finalizers: null}")
	e.In(e.Control).WaitGone(harness.Applications, "foreground")
	assertAlive(e, harness.ConfigMaps, "plain")
}

func TestAKindThatCannotBeListedHoldsUpNoDeletion(t *testing.T) {
	t.Parallel()
	e := harness.Prepare(t, nil)
	e.Hookd = e.NewHookd()
	e.Hookd.API.Intercept(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/podtemplates") {
			http.Error(w, "the conversion webhook is down", http.StatusInternalServerError)
			return
		}
		pass.ServeHTTP(w, r)
	})
	e.Hookd.Start()
	e.Deploy("web", harness.Files{"web/a.yaml": harness.ConfigMap("a")}, harness.Cascading)

	e.In(e.Control).Delete(harness.Applications, "web")
	e.In(e.Control).WaitGone(harness.Applications, "web")
	assert.Nil(t, e.Get(harness.ConfigMaps, "a"))
}
