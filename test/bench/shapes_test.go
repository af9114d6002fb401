package bench_test

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hookd/hookd/test/harness"
)

// shape is a kind of repository or cluster. Its app "app-0" has a ConfigMap "app-0", whose value a push changes.
type shape struct {
	name  string
	sizes []int
	// build commits the first state, and returns each app's patch to its manifest.
	build func(e *harness.Env, size int) (apps []string)
	// change returns the files that give the ConfigMap a value. Nil means plainChange.
	change func(value string) harness.Files
}

var shapes = []shape{
	{name: "apps", sizes: []int{100, 1000, 10000}, build: plainApps},
	{name: "team-apps", sizes: []int{100, 10000}, build: teamApps, change: teamChange},
	{name: "objects", sizes: []int{500, 5000}, build: oneLargeApp},
	{name: "helm-apps", sizes: []int{100, 1000}, build: helmApps, change: helmChange},
	{name: "helm-subcharts", sizes: []int{5, 50}, build: umbrella, change: helmChange},
	{name: "kustomize-depth", sizes: []int{3, 30}, build: deepOverlays},
	{name: "repositories", sizes: []int{50, 500}, build: manyRepositories},
	{name: "repository-files", sizes: []int{20000, 200000}, build: largeRepository},
	{name: "latency-ms", sizes: []int{5, 50}, build: distantServers},
	{name: "foreign-objects", sizes: []int{10000, 100000}, build: crowdedCluster},
}

func appName(i int) string { return fmt.Sprintf("app-%d", i) }

func plainChange(value string) harness.Files {
	return harness.Files{"app-0/config.yaml": harness.ConfigMap("app-0", "v", value)}
}

func plainApps(e *harness.Env, count int) []string {
	files := harness.Files{}
	for i := range count {
		files[appName(i)+"/config.yaml"] = harness.ConfigMap(appName(i), "v", "first")
	}
	e.Commit(e.Repo, files)
	return slices.Repeat([]string{"{}"}, count)
}

func teamChange(value string) harness.Files {
	return harness.Files{"team-0/app-0/config.yaml": harness.ConfigMap("app-0", "v", value)}
}

// teamApps has a folder for each 100 apps.
func teamApps(e *harness.Env, count int) (apps []string) {
	files := harness.Files{}
	for i := range count {
		dir := fmt.Sprintf("team-%d/%s", i/100, appName(i))
		files[dir+"/config.yaml"] = harness.ConfigMap(appName(i), "v", "first")
		apps = append(apps, "spec: {source: {path: "+dir+"}}")
	}
	e.Commit(e.Repo, files)
	return apps
}

func oneLargeApp(e *harness.Env, objects int) []string {
	files := plainChange("first")
	for i := 1; i < objects; i++ {
		files[fmt.Sprintf("app-0/%d.yaml", i)] = harness.ConfigMap(fmt.Sprintf("other-%d", i), "v", "first")
	}
	e.Commit(e.Repo, files)
	return []string{"{}"}
}

// chart returns a chart with a Deployment, a Service and a ConfigMap, each named after the release and a suffix.
func chart(dir, name, suffix string) harness.Files {
	fullName := `{{ include "` + name + `.name" . }}`
	return harness.Files{
		dir + "/Chart.yaml":             "{apiVersion: v2, name: " + name + ", version: 1.0.0}",
		dir + "/values.yaml":            "{v: first, image: 'web:1', replicas: 0, port: 80}",
		dir + "/templates/_helpers.tpl": `{{ define "` + name + `.name" }}{{ printf "%s` + suffix + `" .Release.Name | trunc 63 }}{{ end }}`,
		dir + "/templates/config.yaml":  harness.ConfigMap(fullName, "v", "{{ .Values.v }}"),
		dir + "/templates/deployment.yaml": strings.NewReplacer("replicas: 1", "replicas: {{ .Values.replicas }}", "{app: NAME}", "{app: '"+fullName+"'}", "NAME", fullName).
			Replace(harness.Deployment("NAME", "{{ .Values.image | quote }}")),
		dir + "/templates/service.yaml": "apiVersion: v1\nkind: Service\nmetadata:\n  name: " + fullName +
			"\nspec:\n  clusterIP: None\n  ports:\n  - port: {{ .Values.port }}\n",
	}
}

func helmChange(value string) harness.Files {
	return harness.Files{"values/app-0.yaml": fmt.Sprintf("v: %q", value)}
}

func helmApps(e *harness.Env, count int) (apps []string) {
	files := chart("chart", "web", "")
	for i := range count {
		files["values/"+appName(i)+".yaml"] = "v: first"
		apps = append(apps, "spec: {source: {path: chart, helm: {valueFiles: [../values/"+appName(i)+".yaml]}}}")
	}
	e.Commit(e.Repo, files)
	return apps
}

func umbrella(e *harness.Env, subcharts int) []string {
	files := harness.Files{}
	for i := range subcharts {
		name := fmt.Sprintf("part%d", i)
		maps.Copy(files, chart("chart/charts/"+name, name, "-"+name))
	}
	e.Commit(e.Repo, files)
	return helmApps(e, 1)
}

func deepOverlays(e *harness.Env, depth int) []string {
	files := plainChange("first")
	files["app-0/web.yaml"] = strings.Replace(harness.Deployment("web", "web:1"), "replicas: 1", "replicas: 0", 1)
	files["app-0/kustomization.yaml"] = "resources: [config.yaml, web.yaml]"
	below := "../app-0"
	for level := range depth {
		dir := fmt.Sprintf("overlay-%d", level)
		files[dir+"/kustomization.yaml"] = "{resources: [" + below + "], patches: [{path: patch.yaml}]}"
		files[dir+"/patch.yaml"] = fmt.Sprintf(
			"{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: web, env: [{name: L%d, value: x}]}]}}}}", level)
		below = "../" + dir
	}
	e.Commit(e.Repo, files)
	return []string{"spec: {source: {path: " + strings.TrimPrefix(below, "../") + "}}"}
}

func manyRepositories(e *harness.Env, count int) []string {
	apps := plainApps(e, 1)
	for i := 1; i < count; i++ {
		repo := e.NewRepo("acme/" + appName(i))
		e.Commit(repo, harness.Files{appName(i) + "/config.yaml": harness.ConfigMap(appName(i), "v", "first")})
		apps = append(apps, fmt.Sprintf("spec: {source: {repoURL: %q}}", repo.URL()))
	}
	return apps
}

// largeRepository has a commit for every 4 files and a ref for every 10.
func largeRepository(e *harness.Env, files int) []string {
	var stream bytes.Buffer
	for commit := range files / 4 {
		fmt.Fprintf(&stream, "commit refs/heads/main\nmark :%d\ncommitter dev <dev@example.com> %d +0000\ndata 0\n", commit+1, 1_700_000_000+commit)
		if commit == 0 {
			stream.WriteString("from refs/heads/main^0\n")
		}
		for file := commit * 4; file < commit*4+4; file++ {
			content := fmt.Sprintf("package p%d\n", file)
			fmt.Fprintf(&stream, "M 100644 inline src/%d/%d/%d.go\ndata %d\n%s\n", file/2500, file/50%50, file, len(content), content)
		}
	}
	for ref := range files / 10 {
		fmt.Fprintf(&stream, "reset refs/tags/v%d\nfrom :%d\n", ref, ref+1)
	}
	load := exec.Command("git", "-C", e.Repo.Dir(), "fast-import", "--quiet")
	load.Stdin = &stream
	out, err := load.CombinedOutput()
	require.NoError(e.T, err, "%s", out)
	_, err = e.Repo.Git("pack-refs", "--all")
	require.NoError(e.T, err)
	return plainApps(e, 10)
}

func distantServers(e *harness.Env, millis int) []string {
	delay := time.Duration(millis) * time.Millisecond
	e.Repo.SetDelay(delay)
	e.Hookd.API.Intercept(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		time.Sleep(delay)
		pass.ServeHTTP(w, r)
	})
	return plainApps(e, 100)
}

func crowdedCluster(e *harness.Env, objects int) []string {
	var creating errgroup.Group
	creating.SetLimit(16)
	for i := range objects {
		creating.Go(func() error {
			_, err := e.API(harness.ConfigMaps).Create(e.T.Context(), &unstructured.Unstructured{Object: map[string]any{
				"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"name": fmt.Sprintf("foreign-%d", i)},
			}}, metav1.CreateOptions{})
			return err
		})
	}
	require.NoError(e.T, creating.Wait())
	return plainApps(e, 100)
}
