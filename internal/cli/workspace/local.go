package workspace

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/git"
	"github.com/hookd/hookd/internal/render"
	"github.com/hookd/hookd/internal/target"
)

// Local is a folder on this machine that takes the place of an app's source.
type Local struct {
	Dir string
	// Root stands for the top of the repository. By default it is that of the clone which holds Dir, or else Dir.
	Root string
}

// RenderLocal renders a folder with an app's settings, as if its files had been committed. Secrets are not masked.
func (w *Workspace) RenderLocal(ctx context.Context, app *v1alpha1.Application, local Local) ([]string, error) {
	sources := slices.Clone(appspec.Sources(app))
	if len(sources) != 1 {
		return nil, fmt.Errorf("a local folder can stand in for one source, but application %s has %d", app.Name, len(sources))
	}
	binding, err := w.Bind(app)
	if err != nil {
		return nil, err
	}
	root, path, err := local.locate(ctx)
	if err != nil {
		return nil, err
	}
	sources[0].RepoURL, sources[0].Path, sources[0].Chart, sources[0].TagPrefix = localURL, path, "", ""
	request := target.Request{Detached: true}
	inputs := w.Begin(binding, request)
	defer inputs.Close()
	tree, discard, err := snapshot(ctx, root, func(url, commit string) (*git.Tree, error) { return inputs.Git(ctx, url, commit, "") })
	if err != nil {
		return nil, err
	}
	defer discard()

	result, err := w.Renderer.Render(ctx, binding.RenderRequest(sources, request), localInputs{inputs, tree})
	if err != nil {
		return nil, err
	}
	return w.textsOf(result, local)
}

func (w *Workspace) textsOf(result render.Result, local Local) (texts []string, err error) {
	if len(result.Manifests) == 0 {
		return nil, fmt.Errorf("%s renders no objects", local.Dir)
	}
	if result.Volatile {
		w.warn("the chart uses random or time functions, whose output is new at each render of local files")
	}
	for _, manifest := range result.Manifests {
		texts = append(texts, string(manifest.JSON))
	}
	return texts, nil
}

// localURL tells the source from a remote base in the app's own repository. It is never contacted.
const localURL = "https://local.invalid/files"

type localInputs struct {
	target.Inputs
	tree *git.Tree
}

func (in localInputs) Git(ctx context.Context, repoURL, revision, tagPrefix string) (*git.Tree, error) {
	if repoURL == localURL {
		return in.tree, nil
	}
	return in.Inputs.Git(ctx, repoURL, revision, tagPrefix)
}

// locate returns the root, and the folder's path inside it.
func (l Local) locate(ctx context.Context) (root, path string, err error) {
	dir, err := realPath(l.Dir)
	if err != nil {
		return "", "", err
	}
	if root = l.Root; root == "" {
		if root, err = runGit(ctx, dir, nil, "rev-parse", "--show-toplevel"); err != nil {
			root = dir
		}
	}
	if root, err = realPath(root); err != nil {
		return "", "", err
	}
	if path, err = filepath.Rel(root, dir); err != nil || !filepath.IsLocal(path) {
		return "", "", fmt.Errorf("%s is outside the repository root %s", l.Dir, root)
	}
	return root, filepath.ToSlash(path), nil
}

func realPath(dir string) (string, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder", dir)
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// snapshot commits the files under root, less those that git ignores, to a temporary repository.
// The user's own clone, index included, is left alone.
func snapshot(ctx context.Context, root string, submodules git.SubmoduleOpener) (tree *git.Tree, discard func(), err error) {
	dir, err := os.MkdirTemp("", "hookd-local-")
	if err != nil {
		return nil, nil, err
	}
	commit, err := commitAll(ctx, root, dir)
	if err != nil {
		_ = os.RemoveAll(dir)
		return nil, nil, fmt.Errorf("reading %s: %w", root, err)
	}
	mirror, closeMirror := git.OpenLocal(dir)
	return mirror.Tree(commit, submodules), func() { closeMirror(); _ = os.RemoveAll(dir) }, nil
}

func commitAll(ctx context.Context, root, gitDir string) (string, error) {
	env := []string{"PATH=" + os.Getenv("PATH"), "GIT_DIR=" + gitDir, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
	if _, err := runGit(ctx, root, env, "init", "--bare", "--template="); err != nil {
		return "", err
	}
	env = append(env, "GIT_WORK_TREE="+root)
	if _, err := runGit(ctx, root, env, "-c", "core.compression=0", "-c", "core.fsync=none", "add", "--all"); err != nil {
		return "", err
	}
	if err := addTrackedButIgnored(ctx, root, env); err != nil {
		return "", err
	}
	tree, err := runGit(ctx, root, env, "write-tree")
	if err != nil {
		return "", err
	}
	return runGit(ctx, root, env, "-c", "user.name=hookd", "-c", "user.email=hookd@local.invalid", "commit-tree", "-m", "Local files", tree)
}

// addTrackedButIgnored adds the files that the clone has committed in spite of its .gitignore; without them a sync would prune.
func addTrackedButIgnored(ctx context.Context, root string, env []string) error {
	names, _ := runGit(ctx, root, nil, "ls-files", "-z", "--cached", "--ignored", "--exclude-per-directory=.gitignore") // root need not be a clone
	if names == "" {
		return nil
	}
	files := strings.Split(strings.TrimSuffix(names, "\x00"), "\x00")
	_, err := runGit(ctx, root, env, append([]string{"update-index", "--add", "--remove", "--"}, files...)...)
	return err
}

// runGit runs git in a folder. A nil env is this process's own.
func runGit(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, env, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git: %w: %s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}
