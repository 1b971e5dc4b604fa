// Package spec is the kustz.yml format: its types, how layers of it merge, and its JSON Schema.
//
// The types are the one description of the format. Reading, --set, completion and the schema all walk them.
// The comment on a field is its description in the schema, and so is written for users.
// Every value keeps its place, so that later stages can point at the line behind what they do.
package spec

import (
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/kustomize/api/types"
)

// Version is the format that this release reads.
const Version = "kustz/v1"

// Spec describes one app.
type Spec struct {
	Place
	// The version of this format.
	APIVersion Text `json:"apiVersion" enum:"kustz/v1"`
	// Files that lie beneath this one, such as shared defaults. Each has its own environment's file laid over it.
	Extends []Text `json:"extends"`
	// Names the workload, the Service and the Ingress, and starts the names of workers and jobs.
	Name Text `json:"name"`
	// The namespace of every object.
	Namespace Text `json:"namespace"`
	// Makes the Namespace one of the app's objects, marked so that no tool deletes it.
	CreateNamespace Bool `json:"createNamespace"`
	// Apps that -R applies first and waits for: [NAMESPACE/]APP
	Needs []Text `json:"needs"`
	// The labels that select the pods, in place of app: NAME. Fixed once the workload exists.
	Selector map[string]Text `json:"selector"`
	// Labels for every object and pod, but never for selectors.
	Labels map[string]Text `json:"labels"`
	// Labels for the objects that get the selector's, laid over those, and not for pods. null leaves one out.
	ObjectLabels map[string]Text `json:"objectLabels"`
	// Annotations for every object and pod.
	Annotations map[string]Text `json:"annotations"`
	// Keeps other apps and environments from overwriting what this one applies.
	Protect Bool `json:"protect"`
	// Objects, as KIND/NAME, that apply --prune leaves in the cluster although the app no longer has them.
	Keep []Text `json:"keep"`
	// The only kube context that diff, apply, status and delete may reach.
	Context Text `json:"context"`
	// The main container, its pod, and how that is run and reached. An app of config, jobs or resources needs none.
	Service Service `json:"service"`
	// More containers in the pod. Layers merge them by name.
	Sidecars []Container `json:"sidecars"`
	// Containers that run first, in this order. Layers merge them by name.
	InitContainers []InitContainer `json:"initContainers"`
	// More Deployments, which inherit from the service and get no traffic. Layers merge them by name.
	Workers []Worker `json:"workers"`
	// Jobs that run before or after the rollout, and inherit from the service. Layers merge them by name.
	Jobs []Job `json:"jobs"`
	// Scheduled jobs that inherit from the service. Layers merge them by name.
	CronJobs []CronJob `json:"cronjobs"`
	// A ServiceAccount for the pods, named by service.serviceAccount or else after the app. {} is enough.
	ServiceAccount ServiceAccount `json:"serviceAccount"`
	// A NetworkPolicy that says who may call the service's pods.
	NetworkPolicy NetworkPolicy `json:"networkPolicy"`
	// A ServiceMonitor, which has the Prometheus Operator scrape the Service.
	ServiceMonitor ServiceMonitor `json:"serviceMonitor"`
	// How the pods resolve names.
	DNS DNS `json:"dns"`
	// An Ingress, made when there are rules.
	Ingress Ingress `json:"ingress"`
	// Gateway API HTTPRoutes, one for each host.
	Gateway Gateway `json:"gateway"`
	// ConfigMaps to generate.
	ConfigMaps Generators `json:"configmaps"`
	// Secrets to generate.
	Secrets Generators `json:"secrets"`
	// Options for all generated ConfigMaps and Secrets.
	GeneratorOptions GeneratorOptions `json:"generatorOptions"`
	// More objects for kustomize: files, globs or folders.
	Resources []Text `json:"resources"`
	// Folders with a kustomize component, applied in this order and before the patches.
	Components []Text `json:"components"`
	// Patches for kustomize, for all that this format cannot say.
	Patches []Patch `json:"patches"`

	// Retags holds the --tag flags, which also reach the containers that the file does not describe.
	Retags Retags `json:"-"`
}

// Process holds the fields that every container has.
type Process struct {
	Place
	// The name. The service's container defaults to the app's.
	Name Text `json:"name"`
	// The container image.
	Image Text `json:"image"`
	// When to pull the image.
	ImagePullPolicy Text `json:"imagePullPolicy" enum:"Always,IfNotPresent,Never"`
	// Replaces the image's entrypoint.
	Command []Text `json:"command"`
	// Replaces the image's arguments.
	Args []Text `json:"args"`
	// Environment variables.
	Envs Envs `json:"envs"`
	// configmap|secret|emptydir|pvc://NAME[/KEY]:/PATH[?OPTIONS]
	Mounts []Text `json:"mounts"`
	// REQUEST/LIMIT for each resource. One quantity is both, and either side may be empty.
	Resources map[string]Text `json:"resources"`
	// As in Kubernetes. On the service, a worker or a job it takes the pod's fields too.
	SecurityContext Kube[SecurityContext] `json:"securityContext"`
	// The postStart and preStop hooks, as in Kubernetes.
	Lifecycle Kube[*corev1.Lifecycle] `json:"lifecycle"`
}

// Container is a process that keeps running.
type Container struct {
	Process
	// Ports of the Service: [NAME=][tcp|udp|sctp://][!][NODEPORT:]PORT[:TARGET], where TARGET is a number or a name
	// from containerPorts.
	Ports []Text `json:"ports"`
	// With false, the container lists only its containerPorts, and not the targets of its ports.
	ListPorts Bool `json:"listPorts"`
	Listener
}

// Listener holds the ports on which a container listens, and the checks that it answers.
type Listener struct {
	// The container's own ports, exposed or not: [NAME=][tcp|udp|sctp://]PORT
	ContainerPorts []Text `json:"containerPorts"`
	// Health checks.
	Probes Probes `json:"probes"`
}

// InitContainer is a container that starts before the others.
type InitContainer struct {
	Container
	// Always makes it a native sidecar, which keeps running and may have ports, probes and hooks.
	RestartPolicy Text `json:"restartPolicy" enum:"Always"`
}

// SecurityContext joins Kubernetes' two, so that nobody has to remember which field lives where.
type SecurityContext struct {
	corev1.PodSecurityContext
	Capabilities             *corev1.Capabilities  `json:"capabilities"`
	Privileged               *bool                 `json:"privileged"`
	ReadOnlyRootFilesystem   *bool                 `json:"readOnlyRootFilesystem"`
	AllowPrivilegeEscalation *bool                 `json:"allowPrivilegeEscalation"`
	ProcMount                *corev1.ProcMountType `json:"procMount"`
}

// Envs holds the sources of a container's variables.
type Envs struct {
	Place
	// Flat YAML files of variables. Later files override earlier ones.
	Files []Text `json:"files"`
	// Variables, over those from files.
	Pairs map[string]Text `json:"pairs"`
	// Variables that the cluster fills in: secret://NAME/KEY, configmap://NAME/KEY, field://PATH or resource://NAME.
	Refs map[string]Text `json:"refs"`
	// Names of variables that come first, in this order. The others are sorted.
	Order []Text `json:"order"`
	// Secrets whose keys all become variables: NAME[:OPTIONAL]
	Secrets []Text `json:"secrets"`
	// ConfigMaps whose keys all become variables, over those of Secrets: NAME[:OPTIONAL]
	ConfigMaps []Text `json:"configmaps"`
}

// Probes holds a container's health checks.
type Probes struct {
	// When this fails, the container is restarted.
	Liveness Probe `json:"liveness"`
	// While this fails, the pod gets no traffic.
	Readiness Probe `json:"readiness"`
	// Holds back the other probes until it has passed.
	Startup Probe `json:"startup"`
}

// Probe is one health check.
type Probe struct {
	Place
	// http(s)://[HOST]:PORT/PATH, tcp://[HOST]:PORT, grpc://:PORT[/SERVICE], or a command.
	Action Text `json:"action"`
	// Headers of an HTTP probe.
	Headers map[string]Text `json:"headers"`
	// The wait before the first check.
	InitialDelaySeconds Int `json:"initialDelaySeconds"`
	// How long one check may take.
	TimeoutSeconds Int `json:"timeoutSeconds"`
	// The time between checks.
	PeriodSeconds Int `json:"periodSeconds"`
	// How many checks in a row must pass.
	SuccessThreshold Int `json:"successThreshold"`
	// How many checks in a row must fail.
	FailureThreshold Int `json:"failureThreshold"`
	// How long the container gets to stop after this probe has failed.
	GracePeriodSeconds Int `json:"terminationGracePeriodSeconds"`
}

// ServiceAccount describes a ServiceAccount, and what it may do.
type ServiceAccount struct {
	Place
	// Annotations for the ServiceAccount only, such as a cloud provider's role.
	Annotations map[string]Text `json:"annotations"`
	// With false, the pods get no token for the Kubernetes API.
	Automount Bool `json:"automountServiceAccountToken"`
	// The rules of a Role that is bound to the account, as in Kubernetes.
	Rules Kube[[]rbacv1.PolicyRule] `json:"rules"`
}

// NetworkPolicy describes a NetworkPolicy for calls to the service's pods.
type NetworkPolicy struct {
	Place
	// Who may call: [NAMESPACE/]APP, [NAMESPACE/]LABEL=VALUE, NAMESPACE/* or a CIDR, each with an optional :PORT.
	From []Text `json:"from"`
}

// ServiceMonitor describes the Prometheus Operator's ServiceMonitor.
type ServiceMonitor struct {
	Place
	// The name or number of a port of the Service. The default is the one named metrics, or else the first.
	Port Text `json:"port"`
	// The path to scrape. Prometheus' default is /metrics.
	Path Text `json:"path"`
	// The protocol to scrape with.
	Scheme Text `json:"scheme" enum:"http,https"`
	// The time between scrapes, such as 30s.
	Interval Text `json:"interval"`
	// How long one scrape may take, such as 10s.
	ScrapeTimeout Text `json:"scrapeTimeout"`
	// Labels for the ServiceMonitor only, by which a Prometheus may select it.
	Labels map[string]Text `json:"labels"`
}

// DNS holds the pods' resolver settings.
type DNS struct {
	Place
	// Additions to resolv.conf.
	Config DNSConfig `json:"config"`
	// With nameservers, the default is None.
	Policy Text `json:"policy" enum:"ClusterFirst,ClusterFirstWithHostNet,Default,None"`
}

// DNSConfig holds the lines of resolv.conf.
type DNSConfig struct {
	Place
	// Up to three IP addresses.
	Nameservers []Text `json:"nameservers"`
	// Search domains.
	Searches []Text `json:"searches"`
	// NAME[:VALUE], such as ndots:2.
	Options []Text `json:"options"`
}

// Ingress describes an Ingress.
type Ingress struct {
	Place
	// The IngressClass.
	ClassName Text `json:"className"`
	// http(s)://HOST/PATH[*][?tls=SECRET&svc=NAME[:PORT]]. A final * matches a prefix.
	Rules []Text `json:"rules"`
	// Annotations for the Ingress only.
	Annotations map[string]Text `json:"annotations"`
}

// Gateway describes HTTPRoutes.
type Gateway struct {
	Place
	// The Gateway to attach to: [NAMESPACE/]NAME[:LISTENER]
	Parent Text `json:"parent"`
	// http(s)://HOST/PATH[*][?svc=NAME[:PORT]]. A final * matches a prefix.
	Rules []Text `json:"rules"`
}

// Generators holds the generators of one kind, by how they read their files.
type Generators struct {
	// From KEY=value files, in which every character is literal.
	Envs []Generator `json:"envs"`
	// From any files, one key each: [KEY=]PATH, a glob or a folder.
	Files []Generator `json:"files"`
	// From flat YAML files and pairs, later over earlier.
	Literals []Generator `json:"literals"`
}

// Generator describes one ConfigMap or Secret.
type Generator struct {
	Place
	// The object's name. Layers merge generators by it.
	Name Text `json:"name"`
	// Paths, relative to the file that names them.
	Files []Text `json:"files"`
	// Under literals: keys and values, over those from files.
	Pairs map[string]Text `json:"pairs"`
	// Under secrets: the Secret's type. The default is Opaque.
	Type Text `json:"type"`
	// Labels for this object only.
	Labels map[string]Text `json:"labels"`
	// Annotations for this object only.
	Annotations map[string]Text `json:"annotations"`
}

// GeneratorOptions applies to all generators.
type GeneratorOptions struct {
	// Adds a hash of the content to each name, so that changed config rolls the pods.
	HashSuffix Bool `json:"hashSuffix"`
	// More fields in which a generated name gets its hash, such as those of custom resources.
	References []Reference `json:"references"`
}

// Reference is a field that holds the name of a ConfigMap or a Secret.
type Reference struct {
	Place
	// The kind of the objects that have the field.
	Kind Text `json:"kind"`
	// The keys that lead to the field, with slashes between them and no indexes.
	Path Text `json:"path"`
	// The kind that the field names.
	To Text `json:"to" enum:"ConfigMap,Secret"`
}

// Patch is one of kustomize's patches.
type Patch struct {
	Place
	// A file with a strategic merge patch or a JSON patch.
	Path Text `json:"path"`
	// The patch itself, as a block of text.
	Patch Text `json:"patch"`
	// The objects to patch. A JSON patch needs it.
	Target Kube[*types.Selector] `json:"target"`
	// As in kustomize.
	Options Kube[*types.PatchArgs] `json:"options"`
}
