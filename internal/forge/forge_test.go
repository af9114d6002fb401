package forge_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookd/hookd/internal/credentials"
	"github.com/hookd/hookd/internal/forge"
	"github.com/hookd/hookd/internal/outage"
)

const (
	token = "tok-0123456789abcdef"
	sha   = "1111111111111111111111111111111111111111"
)

func newClient(t *testing.T, config forge.Config) forge.Client {
	client, err := forge.New(config)
	require.NoError(t, err)
	return client
}

// fakeHost returns a client of a server that insists on the token.
func fakeHost(t *testing.T, kind forge.Kind, handler http.HandlerFunc) forge.Client {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer "+token, r.Header.Get("Authorization"))
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	return newClient(t, forge.Config{Kind: kind, API: server.URL, Token: token})
}

func refuse(w http.ResponseWriter, code int, message string) {
	w.WriteHeader(code)
	fmt.Fprintf(w, `{"message": %q}`, message)
}

func posted(t *testing.T, r *http.Request) (body map[string]string) {
	assert.NoError(t, json.NewDecoder(r.Body).Decode(&body))
	return body
}

// servePulls answers as GitHub does, two to a page.
func servePulls(w http.ResponseWriter, r *http.Request, numbers []int) {
	page, _ := strconv.Atoi(r.FormValue("page"))
	page = max(page, 1)
	if page*2 < len(numbers) {
		link := "http://" + r.Host + "/api/v3/repositories/7/pulls?page="
		w.Header().Set("Link", fmt.Sprintf(`<%s1>; rel="first", <%s%d>; rel="next"`, link, link, page+1))
	}
	var items []string
	for _, n := range numbers[min(page*2-2, len(numbers)):min(page*2, len(numbers))] {
		items = append(items, fmt.Sprintf(`{"number": %d, "head": {"ref": "b", "sha": %q}, "base": {"ref": "main"}}`, n, sha))
	}
	fmt.Fprintf(w, "[%s]", strings.Join(items, ","))
}

func pullNumbers(t *testing.T, client forge.Client) (numbers []int, err error) {
	pulls, err := client.PullRequests(t.Context(), "acme/shop", forge.PullRequestQuery{})
	for _, pull := range pulls {
		numbers = append(numbers, int(pull.Number))
	}
	return numbers, err
}

func TestABadPageIsNeverAShorterList(t *testing.T) {
	for name, c := range map[string]struct {
		secondPage func(http.ResponseWriter)
		isOutage   bool
	}{
		"server error": {func(w http.ResponseWriter) { refuse(w, 502, "") }, true},
		"vanished":     {func(w http.ResponseWriter) { refuse(w, 404, "") }, true},
		"forbidden":    {func(w http.ResponseWriter) { refuse(w, 403, "bad token "+token) }, false},
		"cut short":    {func(w http.ResponseWriter) { w.Header().Set("Content-Length", "99"); fmt.Fprint(w, "[]") }, true},
		"below total":  {func(w http.ResponseWriter) { w.Header().Set("X-Total", "3"); fmt.Fprint(w, "[]") }, true},
		"repeated":     {func(w http.ResponseWriter) { fmt.Fprint(w, `[{"number": 1, "base": {"ref": "main"}}]`) }, true},
		"login page":   {func(w http.ResponseWriter) { fmt.Fprint(w, "<html>") }, false},
		"null":         {func(w http.ResponseWriter) { fmt.Fprint(w, "null") }, false},
		"other things": {func(w http.ResponseWriter) { fmt.Fprint(w, "[{}]") }, false},
	} {
		t.Run(name, func(t *testing.T) {
			numbers, err := pullNumbers(t, fakeHost(t, forge.GitHub, func(w http.ResponseWriter, r *http.Request) {
				if r.FormValue("page") == "2" {
					c.secondPage(w)
					return
				}
				servePulls(w, r, []int{1, 2, 3})
			}))
			require.Error(t, err)
			assert.Empty(t, numbers)
			assert.Equal(t, c.isOutage, outage.Is(err), err)
			assert.NotErrorIs(t, err, forge.ErrNotFound)
			assert.NotContains(t, err.Error(), token)
		})
	}
}

func TestClosingAPullRequestMidListHidesNoOther(t *testing.T) {
	all := []int{1, 2, 3, 4, 5, 6, 7}
	for i := range all {
		for closedAfter := range int32(4) {
			open := slices.Delete(slices.Clone(all), i, i+1)
			var requests atomic.Int32
			numbers, err := pullNumbers(t, fakeHost(t, forge.GitHub, func(w http.ResponseWriter, r *http.Request) {
				if requests.Add(1) > closedAfter {
					servePulls(w, r, open)
				} else {
					servePulls(w, r, all)
				}
			}))
			require.NoError(t, err)
			assert.Subset(t, numbers, open)
		}
	}
}

func TestRateLimitsSayWhenToRetryAndStopFurtherRequests(t *testing.T) {
	// The host's clock is a day behind.
	hostNow := time.Now().Add(-24 * time.Hour).UTC()
	reset := fmt.Sprint(hostNow.Add(30 * time.Minute).Unix())
	for name, c := range map[string]struct {
		code   int
		header http.Header
		wait   time.Duration
	}{
		"GitHub primary":    {403, http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {reset}}, 30 * time.Minute},
		"GitHub secondary":  {403, http.Header{"Retry-After": {"600"}, "X-Ratelimit-Remaining": {"9"}}, 10 * time.Minute},
		"GitHub in words":   {403, http.Header{"X-Ratelimit-Remaining": {"9"}, "X-Ratelimit-Reset": {reset}}, time.Minute},
		"GitLab":            {429, http.Header{"Ratelimit-Remaining": {"0"}, "Ratelimit-Reset": {reset}}, 30 * time.Minute},
		"an absurd request": {429, http.Header{"Retry-After": {"99999999"}}, time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int32
			client := fakeHost(t, forge.GitHub, func(w http.ResponseWriter, _ *http.Request) {
				requests.Add(1)
				for key, values := range c.header {
					w.Header()[key] = values
				}
				w.Header().Set("Date", hostNow.Format(http.TimeFormat))
				refuse(w, c.code, "You have exceeded a rate limit.")
			})
			before := time.Now()
			for range 2 {
				_, err := pullNumbers(t, client)
				var limit *forge.RateLimitError
				require.ErrorAs(t, err, &limit)
				assert.True(t, outage.Is(err))
				assert.WithinRange(t, limit.RetryAt, before.Add(c.wait), time.Now().Add(c.wait))
			}
			assert.EqualValues(t, 1, requests.Load())
		})
	}
}

func TestNoRequestLeavesTheConfiguredOrigin(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the other server was asked") }))
	t.Cleanup(other.Close)

	_, err := pullNumbers(t, fakeHost(t, forge.GitHub, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, other.URL, http.StatusFound)
	}))
	require.ErrorContains(t, err, "refusing a redirect")
	assert.False(t, outage.Is(err))

	numbers, err := pullNumbers(t, fakeHost(t, forge.GitHub, func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("page") == "" {
			w.Header().Set("Link", "<"+other.URL+`/pulls?page=2>; rel="next"`)
			servePulls(w, r, []int{1, 2})
		} else {
			servePulls(w, r, []int{1, 2, 3})
		}
	}))
	require.NoError(t, err)
	assert.Equal(t, []int{1, 2, 3}, numbers)
}

func TestBadInputIsRefusedBeforeAnyRequest(t *testing.T) {
	for want, config := range map[string]forge.Config{
		"none of":     {Kind: "svn"},
		"https or":    {Kind: forge.Gitea},
		"no login":    {Kind: forge.GitLab, API: "https://u:" + token + "@git.invalid"},
		"single line": {Kind: forge.GitLab, Token: token + "\nx"},
		"only GitHub": {Kind: forge.GitLab, App: &forge.GitHubApp{}},
		"private key": {Kind: forge.GitHub, App: &forge.GitHubApp{ID: 1}},
		"PEM":         {Kind: forge.GitHub, Connection: credentials.Credential{CAData: "nonsense"}},
	} {
		_, err := forge.New(config)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), token)
	}
	for _, kind := range []forge.Kind{forge.GitHub, forge.GitLab} {
		client := fakeHost(t, kind, func(http.ResponseWriter, *http.Request) { t.Error("a request was made") })
		_, err := client.PullRequests(t.Context(), "../user", forge.PullRequestQuery{})
		assert.Error(t, err)
		_, err = client.PullRequests(t.Context(), "a/b", forge.PullRequestQuery{State: "open"})
		assert.Error(t, err)
		_, err = client.PathExists(t.Context(), forge.Repository{Owner: "a", Name: "b"}, "main", "../../c")
		assert.Error(t, err)
		assert.Error(t, client.SetStatus(t.Context(), "a/b", "main", forge.Status{State: forge.Success}))
		assert.Error(t, client.SetStatus(t.Context(), "a/b", sha, forge.Status{}))
	}
}
