package appcmd

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/actions"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/cli/connect"
	"github.com/hookd/hookd/internal/cli/exit"
	"github.com/hookd/hookd/internal/cli/terminal"
	"github.com/hookd/hookd/internal/clusters"
	"github.com/hookd/hookd/internal/store"
	"github.com/hookd/hookd/internal/target"
)

type createFlags struct {
	editor     *editor
	format     terminal.Format
	file, name string
	upsert     bool
}

func createCommand(flags *connect.Flags) *cobra.Command {
	var f createFlags
	cmd := &cobra.Command{
		Use:   "create APP | -f FILE",
		Short: "Create an application",
		Long:  "Create an application. Unless told otherwise it deploys to this cluster, in the project default, when someone syncs it.",
		Example: "  hookd app create shop --repo https://github.com/example/deploy --path apps/shop \\\n" +
			"    --dest-namespace shop --sync-policy automated --sync-option CreateNamespace=true\n  hookd app create -f shop.yaml --upsert",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              run(flags, f.run),
	}
	f.editor = newEditor(cmd, sourceSettings(), appSettings(), metadataSettings())
	cmd.Flags().StringVarP(&f.file, "file", "f", "", "file of Application manifests, or - for standard input; other flags are applied on top")
	cmd.Flags().StringVar(&f.name, "name", "", "same as the argument APP")
	cmd.Flags().BoolVar(&f.upsert, "upsert", false, "replace the spec if the application exists")
	f.format.Register(cmd)
	return cmd
}

func metadataSettings() []setting {
	return []setting{
		pairs("label", "l", "label, as NAME=VALUE", func(d draft, name, value string) error {
			metav1.SetMetaDataLabel(&d.ObjectMeta, name, value)
			return nil
		}),
		pairs("annotations", "", "annotation, as NAME=VALUE", func(d draft, name, value string) error {
			metav1.SetMetaDataAnnotation(&d.ObjectMeta, name, value)
			return nil
		}),
		clearing("set-finalizer", "delete the app's objects whenever the app is deleted, by kubectl too", func(d draft, _ string) error {
			d.Finalizers = put(d.Finalizers, appspec.ResourcesFinalizer, func(name string) string { return name })
			return nil
		}),
	}
}

func (f *createFlags) run(ctx context.Context, s session, args []string) error {
	apps, err := f.declared(s, cmp.Or(append(args, f.name)...))
	if err != nil {
		return err
	}
	actor, err := s.Actor(ctx)
	if err != nil {
		return err
	}
	for i, app := range apps {
		var outcome string
		if apps[i], outcome, err = f.create(ctx, s, actor, app); err != nil {
			return err
		}
		if !f.format.Structured() {
			s.printOutcome(apps[i], outcome)
		}
	}
	if f.format.Structured() {
		return s.encodeApps(&f.format, apps, len(apps) > 1)
	}
	return nil
}

// declared returns the apps to create, all checked before the first is written.
func (f *createFlags) declared(s session, name string) (apps []*v1alpha1.Application, err error) {
	switch {
	case f.file != "":
		if apps, err = connect.ReadManifests[v1alpha1.Application](s.Session, f.file, v1alpha1.ApplicationKind); err != nil {
			return nil, err
		}
	case name == "" || !s.Cmd.Flags().Changed("repo"):
		return nil, exit.Usagef("give a name and --repo, or a manifest with --file")
	default:
		apps = []*v1alpha1.Application{{}}
	}
	if name != "" && len(apps) > 1 {
		return nil, exit.Usagef("%s has %d applications, so it takes no name", f.file, len(apps))
	}
	for i, app := range apps {
		apps[i] = &v1alpha1.Application{Spec: app.Spec, Operation: app.Operation, ObjectMeta: metav1.ObjectMeta{
			Name: app.Name, Namespace: cmp.Or(app.Namespace, s.Namespace), Labels: app.Labels, Annotations: app.Annotations,
			Finalizers: app.Finalizers, OwnerReferences: app.OwnerReferences,
		}}
		if err := f.complete(s, apps[i], name); err != nil {
			return nil, err
		}
	}
	return apps, nil
}

func (f *createFlags) complete(s session, app *v1alpha1.Application, name string) error {
	if given := s.Name(name); name != "" {
		if app.Name = given.Name; given.Name != name {
			app.Namespace = given.Namespace
		}
	}
	if err := f.editor.apply(app); err != nil {
		return err
	}
	app.Spec.Project = target.ProjectOf(app)
	if destination := &app.Spec.Destination; destination.Name == "" {
		destination.Server = cmp.Or(destination.Server, clusters.LocalServer)
	}
	return validate(app)
}

func (f *createFlags) create(ctx context.Context, s session, actor actions.Actor, wanted *v1alpha1.Application) (*v1alpha1.Application, string, error) {
	app, err := actor.Create(ctx, wanted)
	if !apierrors.IsAlreadyExists(err) {
		return app, "created", err
	}
	return s.update(ctx, actor, store.NameOf(wanted), "replaced the spec", func(app *v1alpha1.Application) error {
		before := app.DeepCopy()
		app.Spec, app.Labels, app.Annotations = *wanted.Spec.DeepCopy(), labels.Merge(app.Labels, wanted.Labels), labels.Merge(app.Annotations, wanted.Annotations)
		for _, finalizer := range wanted.Finalizers {
			if !slices.Contains(app.Finalizers, finalizer) {
				app.Finalizers = append(app.Finalizers, finalizer)
			}
		}
		if !f.upsert && !equality.Semantic.DeepEqual(before, app) {
			return exit.Hint(errors.New("application "+s.Label(app)+" exists, and differs from this one"), "Add --upsert to replace its spec.")
		}
		return nil
	})
}
