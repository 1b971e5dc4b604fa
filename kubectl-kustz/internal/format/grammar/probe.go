package grammar

import (
	"cmp"
	"fmt"
	"net"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Not net/url, which knows no named ports and would respell the path.
var probeURL = regexp.MustCompile(`(?s)^(\w+)://(\[[^\]]*\]|[^:/?]*)(?::([^/?]*))?(.*)$`)

// ParseProbe reads a probe's action: a URL, or else a command.
func ParseProbe(action string) (corev1.ProbeHandler, error) {
	var handler corev1.ProbeHandler
	parts := probeURL.FindStringSubmatch(strings.TrimSpace(action))
	if parts == nil {
		command, err := SplitCommand(action)
		handler.Exec = &corev1.ExecAction{Command: command}
		return handler, err
	}
	scheme := strings.ToLower(parts[1])
	host := strings.Trim(parts[2], "[]")
	path := parts[4]
	usual, known := map[string]string{"http": "80", "https": "443", "tcp": "", "grpc": ""}[scheme]
	switch {
	case !known:
		return handler, unknown("a kind of probe", parts[1], []string{"http", "https", "tcp", "grpc"}, "", "://")
	case strings.Contains(parts[2]+parts[3], "@"):
		return handler, errorf("a probe's URL cannot hold a login").Fix("send it in an Authorization header")
	case parts[3] == "" && (usual == "" || host != "" && strings.Trim(host, "0123456789") == ""):
		return handler, errorf("the probe has no port").Fix("put a colon before it, as in %s://:8080", scheme)
	}
	port, err := portOrName(cmp.Or(parts[3], usual))
	if err != nil {
		return handler, err
	}
	switch scheme {
	case "tcp":
		if path != "" && path != "/" {
			return handler, errorf("a TCP probe has no path").Fix("remove it, or use http://")
		}
		handler.TCPSocket = &corev1.TCPSocketAction{Host: host, Port: port}
	case "grpc":
		if host != "" || port.Type != intstr.Int {
			return handler, errorf("a gRPC probe takes no host and no named port").
				Fix("write grpc://:9000 or grpc://:9000/SERVICE")
		}
		handler.GRPC = &corev1.GRPCAction{Port: port.IntVal}
		if service := strings.TrimPrefix(path, "/"); service != "" {
			handler.GRPC.Service = &service
		}
	default:
		if strings.HasPrefix(path, "?") {
			path = "/" + path
		}
		handler.HTTPGet = &corev1.HTTPGetAction{
			Scheme: corev1.URIScheme(strings.ToUpper(scheme)),
			Host:   host,
			Port:   port,
			Path:   path,
		}
	}
	return handler, nil
}

// SpellProbe is the reverse of ParseProbe.
func SpellProbe(handler corev1.ProbeHandler) string {
	switch {
	case handler.HTTPGet != nil:
		get := handler.HTTPGet
		if get.Path != "" && get.Path[0] != '/' {
			return "" // the kubelet would add the slash, and the field would no longer be the same
		}
		return strings.ToLower(string(cmp.Or(get.Scheme, corev1.URISchemeHTTP))) + "://" + net.JoinHostPort(get.Host,
			get.Port.String()) + get.Path
	case handler.TCPSocket != nil:
		return "tcp://" + net.JoinHostPort(handler.TCPSocket.Host, handler.TCPSocket.Port.String())
	case handler.GRPC != nil && handler.GRPC.Service != nil:
		return fmt.Sprintf("grpc://:%d/%s", handler.GRPC.Port, *handler.GRPC.Service)
	case handler.GRPC != nil:
		return fmt.Sprintf("grpc://:%d", handler.GRPC.Port)
	case handler.Exec != nil:
		return joinCommand(handler.Exec.Command)
	}
	return ""
}

// SplitCommand cuts a command into words by a POSIX shell's quoting rules, and expands nothing.
// The usual library drops the backslash of "\d" and all that follows a #.
func SplitCommand(command string) ([]string, error) {
	var words []string
	var word []byte
	var quote byte
	inWord := false
	for i := 0; i < len(command); i++ {
		c := command[i]
		switch {
		case c == '\\' && i+1 < len(command) &&
			(quote == 0 || quote == '"' && strings.IndexByte("\"\\$`\n", command[i+1]) >= 0):
			if i++; command[i] != '\n' {
				word = append(word, command[i])
				inWord = true
			}
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote, inWord = c, true
		case quote != 0 || strings.IndexByte(" \t\n", c) < 0:
			word = append(word, c)
			inWord = true
		case inWord:
			words = append(words, string(word))
			word = nil
			inWord = false
		}
	}
	if inWord {
		words = append(words, string(word))
	}
	switch {
	case quote != 0:
		return nil, errorf("a quote in the command is never closed").Fix("close it")
	case words == nil:
		return nil, errorf("the probe has no action").Fix("write action: http://:8080/healthz, say")
	}
	return words, nil
}

var plainWord = regexp.MustCompile(`^[\w./=,@%+-]+$`)

func joinCommand(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
