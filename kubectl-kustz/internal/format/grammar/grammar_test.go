package grammar

import (
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"kustz-valtrace/shared/diag"
)

// table checks a parser against inputs and their results: JSON for a value, and "! FIX" for an error.
func table[T any](t *testing.T, parse func(string) (T, error), rows map[string]string) {
	t.Helper()
	for text, want := range rows {
		value, err := parse(text)
		got, _ := json.Marshal(value)
		if err != nil {
			got = []byte("! " + diag.From(err)[0].Hint)
		}
		if string(got) != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestParsePort(t *testing.T) {
	table(t, ParsePort, map[string]string{
		"80":              `{"Name":"","Protocol":"TCP","OnNodes":false,"NodePort":0,"Port":80,"Target":80}`,
		"web=80:http":     `{"Name":"web","Protocol":"TCP","OnNodes":false,"NodePort":0,"Port":80,"Target":"http"}`,
		"UDP://!5353:53":  `{"Name":"","Protocol":"UDP","OnNodes":true,"NodePort":0,"Port":5353,"Target":53}`,
		"!30443:443:8443": `{"Name":"","Protocol":"TCP","OnNodes":true,"NodePort":30443,"Port":443,"Target":8443}`,
		"53/udp":          "! write udp://53",
		"upd://54":        "! did you mean udp://54?",
		"!udp://54":       "! write udp://!54",
		"30443:443:8443":  `! write "!30443:443:8443"`,
		"70000":           "! write a number from 1 to 65535, as in 8080 or 80:8080",
		"0":               "! write a number from 1 to 65535, as in 8080 or 80:8080",
		"80:":             "! write a number from 1 to 65535, as in 8080 or 80:8080",
	})
}

func TestParseProbe(t *testing.T) {
	table(t, ParseProbe, map[string]string{
		"https://:8443/a?b=c%20d": `{"httpGet":{"path":"/a?b=c%20d","port":8443,"scheme":"HTTPS"}}`,
		"http://:web":             `{"httpGet":{"port":"web","scheme":"HTTP"}}`,
		"http://[::1]/":           `{"httpGet":{"path":"/","port":80,"host":"::1","scheme":"HTTP"}}`,
		"tcp://db:5432":           `{"tcpSocket":{"port":5432,"host":"db"}}`,
		"grpc://:9000/shop.Cart":  `{"grpc":{"port":9000,"service":"shop.Cart"}}`,
		`sh -c "test -f /ok"`:     `{"exec":{"command":["sh","-c","test -f /ok"]}}`,
		"curl http://:80/":        `{"exec":{"command":["curl","http://:80/"]}}`,
		"http://8080/healthz":     "! put a colon before it, as in http://:8080",
		"htp://:80":               "! did you mean http://?",
		"http://me:pw@host:80/":   "! send it in an Authorization header",
		`sh -c "open`:             "! close it",
	})
}

func TestParseRoute(t *testing.T) {
	table(t, ParseRoute, map[string]string{
		"Shop.example.com": `{"HTTPS":false,"Host":"shop.example.com","Path":"/",` +
			`"Prefix":true,"TLS":"","Service":"","Port":0}`,
		"http://a.example.com/": `{"HTTPS":false,"Host":"a.example.com","Path":"/",` +
			`"Prefix":false,"TLS":"","Service":"","Port":0}`,
		"https://*.a.io/api/*?tls=t&svc=b:http": `{"HTTPS":true,"Host":"*.a.io","Path":"/api/",` +
			`"Prefix":true,"TLS":"t","Service":"b","Port":"http"}`,
		"http://a.io:8080/":  "! remove it; the Service's port goes into ?svc=NAME:PORT",
		"http://a.io/*/b":    "! write /api/* for a prefix; a pattern needs a patch",
		"http://a.io/?tsl=t": "! did you mean tls?",
		"http://a.io/a//b":   "! write /a/b",
	})
}

func TestParseMount(t *testing.T) {
	volume := func(text string) ([]any, error) {
		m, err := ParseMount(text)
		return []any{m.Key, m.Path, m.ReadOnly, m.Source()}, err
	}
	table(t, volume, map[string]string{
		"configmap://a/b.toml:/etc/b?optional": `["b.toml","/etc/b",false,{"configMap":{"name":"a","optional":true}}]`,
		"secret://a:/tls?mode=0440&readonly":   `["","/tls",true,{"secret":{"secretName":"a","defaultMode":288}}]`,
		"emptyDir://a:/tmp?memory&size=1Gi":    `["","/tmp",false,{"emptyDir":{"medium":"Memory","sizeLimit":"1Gi"}}]`,
		"pvc://a/sub:/data?size=1Gi":           `["sub","/data",false,{"persistentVolumeClaim":{"claimName":"a"}}]`,
		"pvc://a:/data:ro":                     "! write /data?readonly",
		"pvc://a:/data?size=10GB":              "! did you mean 10Gi?",
		"pvc://a/../b:/data":                   "! name a key or a folder inside it",
		"configmaps://a:/b":                    "! did you mean configmap://?",
	})
}

func TestParseAmounts(t *testing.T) {
	both := func(text string) ([]any, error) {
		request, limit, err := ParseAmounts(text)
		return []any{request, limit}, err
	}
	table(t, both, map[string]string{
		"0.5":         `["500m","500m"]`,
		"100m/":       `["100m",null]`,
		"/500m":       `[null,"500m"]`,
		"512MB":       "! did you mean 512Mi?",
		"2/1":         "! the request comes first: 1/2",
		"1e999999999": "! write 500m or 2 for CPU, and 512Mi or 1Gi for bytes",
	})
}

func TestSplitCommandAgreesWithTheShell(t *testing.T) {
	for _, command := range []string{
		`a  b`, `a "b c" 'd "e"'`, `grep "\d" a\ b`, `a "" b#c`, `"a\"b" 'c\'`, "a \\\n b",
	} {
		printed, err := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\0' `+command).Output()
		if err != nil {
			t.Fatal(err)
		}
		words, _ := SplitCommand(command)
		if diff := cmp.Diff(strings.Split(strings.TrimSuffix(string(printed), "\x00"), "\x00"), words); diff != "" {
			t.Errorf("%s: %s", command, diff)
		}
	}
}

// fuzz checks that a parser refuses a text with a fix, or else gives a value that it would read back from its spelling.
func fuzz[T any](f *testing.F, parse func(string) (T, error), spell func(T) string, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		value, err := parse(text)
		if err != nil {
			if finding := diag.From(err)[0]; finding.Message == "" || finding.Hint == "" {
				t.Fatalf("%q: %+v", text, finding)
			}
			return
		}
		again, err := parse(spell(value))
		want, _ := json.Marshal(value)
		if got, _ := json.Marshal(again); err != nil || !slices.Equal(got, want) {
			t.Fatalf("%q is %s, and its spelling %q is %s (%v)", text, want, spell(value), got, err)
		}
	})
}

func FuzzPort(f *testing.F) {
	fuzz(f, ParsePort, Port.String, "80", "a=sctp://!1:2:3", "80:http", "53/udp", "=", "://", "!", ":::", "+1", "٨٠")
}

func FuzzProbe(f *testing.F) {
	fuzz(f, ParseProbe, SpellProbe, "http://:80/a?b", "https://h", "tcp://[::1]:web", "grpc://:1/s", `a 'b c' "\"" \`,
		"http://[", "'http://:80'", "")
}

func FuzzRoute(f *testing.F) {
	fuzz(f, ParseRoute, Route.String, "a.io", "https://*.a.io/b/*?tls=c&svc=d:80", "http:///*", "/x?svc=:http", "?",
		"a/..", "a?&&tls")
}

func FuzzMount(f *testing.F) {
	fuzz(f, ParseMount, Mount.String, "configmap://a/b:/c?mode=0400&optional",
		"pvc://a:/b?size=1Gi&class=c&access=ReadWriteMany",
		"emptydir://a:/?memory&volume=v&readonly=false", "secret://:", "pvc://a:/b?size=0", "://")
}
