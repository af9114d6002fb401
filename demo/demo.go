package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/hookd/hookd/internal/controlplane"
	"github.com/hookd/hookd/internal/controlplane/child"
	"github.com/hookd/hookd/internal/gitserver"
)

const (
	// namespace holds both the Application and its objects, so that kubectl needs no -n.
	namespace = "default"
	// patience bounds each wait on hookd.
	patience = 2 * time.Minute
)

type demo struct {
	out *log.Logger // The git server prints too, from its own goroutines.
	dir string

	hookdAddr, webhookSecret string

	cluster *controlplane.ControlPlane
	hookd   *child.Process
	gitHost *gitserver.Server
	repo    *gitserver.Repo

	loginLink *http.Server
}

// run ends after the first deployment, unless stayUp is set: it then calls visit with a link to the page.
func run(ctx context.Context, out io.Writer, stayUp bool, visit func(link string)) (err error) {
	dir, err := os.MkdirTemp("", "hookd-demo-")
	if err != nil {
		return err
	}
	d := &demo{out: log.New(out, "", 0), dir: dir, webhookSecret: rand.Text()}
	defer func() { err = errors.Join(err, d.cleanUp()) }()

	for _, step := range []struct {
		title string
		run   func(context.Context) error
	}{
		{"Building hookd (a few minutes, the first time)", d.buildHookd},
		{"Starting a Kubernetes control plane", d.startCluster},
		{"Starting hookd", d.startHookd},
		{"Starting a git server", d.startGitHost},
		{"Creating the Application hello, with automated sync", d.createApplication},
		{"Pushing a commit that changes greeting.yaml", d.deployChange},
	} {
		d.out.Println("==>", step.title)
		if err := step.run(ctx); err != nil {
			return err
		}
	}
	if !stayUp {
		return nil
	}
	link, err := d.serveLoginLink()
	if err != nil {
		return err
	}
	d.printInstructions(link)
	visit(link)
	select {
	case <-ctx.Done():
		return nil
	case <-d.hookd.Done():
		return d.hookd.Err()
	}
}

func (d *demo) printInstructions(link string) {
	d.out.Printf(`
Your turn. This link opens hookd's page, logged in:

    %s

Watch it while you try these in another terminal:

    export KUBECONFIG=%q HOOKD_SERVER=http://%s PATH=%q:"$PATH":%q
    cd %q

    kubectl create configmap mine --from-literal=hello=world --dry-run=client -o yaml > mine.yaml
    git add . && git commit -m "Add a ConfigMap" && git push
    hookd wait --commit $(git rev-parse HEAD)
    hookd app get hello
    hookd pushes

    kubectl delete configmap greeting    # hookd puts it back
    kubectl get configmap greeting

hookd logs to %s.
Press Ctrl-C here to stop everything and delete these files.
`, link, d.cluster.Kubeconfig, d.hookdAddr, d.dir, filepath.Dir(d.cluster.Kubectl), d.path(cloneDir), d.path(hookdLog))
}

func (d *demo) cleanUp() error {
	d.out.Println("==> Cleaning up")
	if d.loginLink != nil {
		_ = d.loginLink.Close() // nothing is lost
	}
	if d.hookd != nil {
		d.hookd.Terminate(5 * time.Second)
	}
	if d.gitHost != nil {
		d.gitHost.Close()
	}
	if d.cluster != nil {
		d.cluster.Stop()
	}
	if err := os.RemoveAll(d.dir); err != nil {
		return fmt.Errorf("clean up: %w", err)
	}
	return nil
}

func (d *demo) path(elements ...string) string {
	return filepath.Join(d.dir, filepath.Join(elements...))
}
