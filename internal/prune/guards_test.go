package prune

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/syncopt"
)

func TestEachGuardJudgesByTheCauseOfThePrune(t *testing.T) {
	kind := func(k schema.GroupKind) func(*Facts) { return func(f *Facts) { f.Group, f.Kind = k.Group, k.Kind } }
	both := func(a, b func(*Facts)) func(*Facts) { return func(f *Facts) { a(f); b(f) } }
	approved := func(f *Facts) { f.Approved = true }
	failing := func(f *Facts) { f.Failing = "other" }
	confirm := func(f *Facts) { f.Options.Prune = syncopt.Confirm }
	collected := func(f *Facts) { f.Options = syncopt.Options{ConfigGC: true, Prune: syncopt.No} }
	for name, c := range map[string]struct {
		given func(*Facts)
		// want is indexed by Cause: unasked, manual, automated, cascade.
		want [4]Action
	}{
		"an ordinary object":       {kind(kube.Service), [4]Action{Keep, Delete, Delete, Delete}},
		"forbidden":                {func(f *Facts) { f.Forbidden = errors.New("no") }, [4]Action{Keep, Keep, Keep, Keep}},
		"a CRD":                    {both(kind(kube.CRD), approved), [4]Action{Keep, Keep, Keep, Keep}},
		"Prune=false":              {func(f *Facts) { f.Options.Prune = syncopt.No }, [4]Action{Keep, Keep, Keep, Delete}},
		"Delete=false":             {func(f *Facts) { f.Options.Delete = syncopt.No }, [4]Action{Keep, Delete, Delete, Keep}},
		"Prune=confirm":            {confirm, [4]Action{Keep, Confirm, Confirm, Delete}},
		"Prune=confirm, approved":  {both(confirm, approved), [4]Action{Keep, Delete, Delete, Delete}},
		"Delete=confirm":           {func(f *Facts) { f.Options.Delete = syncopt.Confirm }, [4]Action{Keep, Delete, Delete, Confirm}},
		"ConfigGC":                 {collected, [4]Action{Delete, Delete, Delete, Delete}},
		"ConfigGC on another kind": {both(collected, kind(kube.Service)), [4]Action{Keep, Keep, Keep, Delete}},
		"declared under an alias":  {func(f *Facts) { f.Alias = "other" }, [4]Action{Keep, Keep, Keep, Keep}},
		"declared by another app":  {both(approved, func(f *Facts) { f.Declarer = "other" }), [4]Action{Keep, Defer, Defer, Keep}},
		"another app is rendering": {both(approved, func(f *Facts) { f.Rendering = "other" }), [4]Action{Keep, Defer, Defer, Defer}},
		"another app is failing":   {failing, [4]Action{Keep, Defer, Defer, Defer}},
		"failing, approved":        {both(failing, approved), [4]Action{Keep, Delete, Delete, Delete}},
		"an occupied Namespace":    {both(approved, func(f *Facts) { f.Occupant = "other" }), [4]Action{Keep, Defer, Defer, Keep}},
		"holds what must stay":     {both(approved, func(f *Facts) { f.Protected = "x" }), [4]Action{Keep, Defer, Defer, Keep}},
		"a Namespace":              {kind(kube.Namespace), [4]Action{Keep, Delete, Defer, Delete}},
		"a volume":                 {kind(kube.PersistentVolume), [4]Action{Keep, Delete, Defer, Delete}},
		"a volume, approved":       {both(kind(kube.PersistentVolume), approved), [4]Action{Keep, Delete, Delete, Delete}},
		"a claim, the app's word":  {both(kind(kube.PersistentVolumeClaim), func(f *Facts) { f.Options.Prune = syncopt.Yes }), [4]Action{Keep, Delete, Defer, Delete}},
		"a claim, its own word":    {both(kind(kube.PersistentVolumeClaim), func(f *Facts) { f.Own.Prune = syncopt.Yes }), [4]Action{Keep, Delete, Delete, Delete}},
	} {
		for cause, want := range c.want {
			facts := Facts{Key: kube.Key{Kind: "ConfigMap", Name: "a"}, Cause: Cause(cause)}
			c.given(&facts)
			verdict := Judge(facts)
			assert.Equal(t, want, verdict.Action, "%s, cause %d", name, cause)
			assert.Equal(t, want == Delete, verdict.Reason == "", "%s: every refusal has a reason", name)
		}
	}
}
