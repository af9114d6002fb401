// Package terminal writes what commands show: colour, tables, live progress, JSON and YAML.
//
// Colour and redrawing are used only on a terminal, so piped output is plain. Text from git or a cluster
// is stripped of control characters before it is shown, so it cannot steer the terminal.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"

	"golang.org/x/term"
	"k8s.io/apimachinery/pkg/util/duration"
)

// Color is a way to set text off.
type Color string

// The colours, as SGR parameters.
const (
	Plain  Color = ""
	Bold   Color = "1"
	Dim    Color = "2"
	Red    Color = "31"
	Green  Color = "32"
	Yellow Color = "33"
	Cyan   Color = "36"
)

// Text is a piece of text and its colour.
type Text struct {
	Color Color
	Value string
}

// Of returns text in the colour.
func (c Color) Of(value string) Text { return Text{c, value} }

// State returns a sync status, health or phase in the colour of what it means.
func State[S ~string](state S) Text {
	switch state {
	case "Synced", "Healthy", "Succeeded", "Pruned":
		return Green.Of(string(state))
	case "OutOfSync", "Missing", "Unknown", "Suspended", "PruneSkipped", "Terminating":
		return Yellow.Of(string(state))
	case "Degraded", "Failed", "Error", "SyncFailed":
		return Red.Of(string(state))
	case "Progressing", "Running":
		return Cyan.Of(string(state))
	}
	return Plain.Of(string(state))
}

// Printer writes to one stream. It ignores write errors: a closed pipe ends the process by itself.
type Printer struct {
	out io.Writer
	// screen is out, if that is a terminal that can be redrawn.
	screen *os.File
	color  bool
}

// NewPrinter returns a printer that uses colour if out is a terminal and NO_COLOR is not set.
func NewPrinter(out io.Writer) *Printer {
	p := &Printer{out: out}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		p.screen, p.color = file, os.Getenv("NO_COLOR") == ""
	}
	return p
}

// Width is the terminal's number of columns, or 0 for any other stream.
func (p *Printer) Width() int {
	width, _ := p.size()
	return width
}

func (p *Printer) size() (width, height int) {
	if p.screen != nil {
		width, height, _ = term.GetSize(int(p.screen.Fd())) // an unknown size is 0
	}
	return width, height
}

// Printf is fmt.Printf for arguments that may be a Text. Strings and errors are cleaned.
func (p *Printer) Printf(format string, args ...any) {
	shown := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case Text:
			shown[i] = p.paint(Text{arg.Color, clean(arg.Value)})
		case string, error, fmt.Stringer:
			shown[i] = clean(fmt.Sprint(arg))
		default:
			shown[i] = arg
		}
	}
	p.write(fmt.Sprintf(format, shown...))
}

// Warn prints a line for each warning.
func (p *Printer) Warn(warnings ...string) {
	for _, warning := range warnings {
		p.Printf("%s %s\n", Yellow.Of("warning:"), warning)
	}
}

// Diff prints a unified diff, with each line indented.
func (p *Printer) Diff(indent, unified string) {
	colors := map[byte]Color{'+': Green, '-': Red, '@': Cyan}
	var out strings.Builder
	for line := range strings.Lines(clean(unified)) {
		out.WriteString(indent + p.paint(colors[line[0]].Of(strings.TrimSuffix(line, "\n"))) + "\n")
	}
	p.write(out.String())
}

func (p *Printer) write(text string) { _, _ = io.WriteString(p.out, text) }

func (p *Printer) paint(text Text) string {
	if !p.color || text.Color == Plain || text.Value == "" {
		return text.Value
	}
	return "\x1b[" + string(text.Color) + "m" + text.Value + "\x1b[0m"
}

func clean(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

// Ago says how long ago something happened, as in "5m ago".
func Ago(at time.Time) string { return duration.HumanDuration(max(time.Since(at), 0)) + " ago" }

// ShortRevision abbreviates a commit ID, and leaves any other revision as it is.
func ShortRevision(revision string) string {
	if len(revision) >= 40 && strings.Trim(revision, "0123456789abcdef") == "" {
		return revision[:7]
	}
	return revision
}
