package spec

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"kustz-valtrace/shared/lists"
)

// Service is the main container and all that surrounds it.
type Service struct {
	Container
	// The kind of workload. The default is Deployment.
	Kind Text `json:"kind" enum:"Deployment,StatefulSet,DaemonSet"`
	Scaling
	// How a StatefulSet or a DaemonSet replaces its pods, as in Kubernetes.
	UpdateStrategy UpdateStrategy `json:"updateStrategy"`
	// Whether a StatefulSet starts its pods one by one, or all at once.
	PodManagementPolicy Text `json:"podManagementPolicy" enum:"OrderedReady,Parallel"`
	// The Service that gives a StatefulSet's pods their host names, in place of a generated APP-headless.
	ServiceName Text `json:"serviceName"`
	// The type of the Service.
	Type Text `json:"type" enum:"ClusterIP,NodePort,LoadBalancer"`
	// Gives the Service no address of its own, so that its name resolves to the pods.
	Headless Bool `json:"headless"`
	// Labels for the Service only. null leaves one out.
	ServiceLabels map[string]Text `json:"serviceLabels"`
	// Annotations for the Service only.
	ServiceAnnotations map[string]Text `json:"serviceAnnotations"`
	// The Pod Security Standard that all pods are made to meet.
	Security Text `json:"security" enum:"restricted"`
	Pod
}

// Pod holds the settings that every workload has for its pods.
type Pod struct {
	// Names of Secrets that hold registry logins.
	ImagePullSecrets []Text `json:"imagePullSecrets"`
	// The name of the ServiceAccount that the pods run as.
	ServiceAccount Text `json:"serviceAccount"`
	// How long a pod gets to stop. Kubernetes' default is 30.
	GracePeriodSeconds Int `json:"terminationGracePeriodSeconds"`
	// The name of the pods' PriorityClass.
	PriorityClassName Text `json:"priorityClassName"`
	// Labels that a node must have.
	NodeSelector map[string]Text `json:"nodeSelector"`
	// As in a Kubernetes pod.
	Tolerations Kube[[]corev1.Toleration] `json:"tolerations"`
	// As in a Kubernetes pod.
	Affinity Kube[*corev1.Affinity] `json:"affinity"`
	// Labels for this workload's pods only.
	PodLabels map[string]Text `json:"podLabels"`
	// Annotations for this workload's pods only.
	PodAnnotations map[string]Text `json:"podAnnotations"`
}

// Scaling holds what the service and the workers share: how many pods run, and how they are spread and replaced.
type Scaling struct {
	// The number of pods. The default is 1, and external leaves the number to someone else, such as KEDA.
	Replicas Kube[Replicas] `json:"replicas"`
	// A HorizontalPodAutoscaler, which then decides the number of pods.
	Autoscale Autoscale `json:"autoscale"`
	// A PodDisruptionBudget.
	Disruption Disruption `json:"disruption"`
	// As in a Kubernetes pod.
	Spread Kube[[]corev1.TopologySpreadConstraint] `json:"topologySpreadConstraints"`
	// As in a Kubernetes Deployment.
	Strategy Kube[appsv1.DeploymentStrategy] `json:"strategy"`
	// How long a new pod must be ready before it counts as available.
	MinReadySeconds Int `json:"minReadySeconds"`
	// How long a Deployment's rollout may stall before it has failed. Kubernetes' default is 600.
	ProgressDeadlineSeconds Int `json:"progressDeadlineSeconds"`
	// How many old revisions Kubernetes keeps. Its default is 10.
	RevisionHistoryLimit Int `json:"revisionHistoryLimit"`
	// Labels for the workload only, and not for its pods. null leaves one out.
	WorkloadLabels map[string]Text `json:"workloadLabels"`
	// Annotations for the workload only, and not for its pods.
	WorkloadAnnotations map[string]Text `json:"workloadAnnotations"`
}

// Replicas is a number of pods, or External.
type Replicas int32

// External leaves the number of pods out of the workload. A file spells it as externalWord.
const External Replicas = -1

const externalWord = "external"

// Autoscale describes a HorizontalPodAutoscaler.
type Autoscale struct {
	Place
	// MIN/MAX, such as 2/10.
	Replicas Text `json:"replicas"`
	// The average to aim for: a share of the request such as 70%, or a quantity.
	CPU Text `json:"cpu"`
	// The average to aim for: a share of the request such as 80%, or a quantity.
	Memory Text `json:"memory"`
	// How fast to scale up and down, as in Kubernetes.
	Behavior Kube[*autoscalingv2.HorizontalPodAutoscalerBehavior] `json:"behavior"`
}

// Disruption describes a PodDisruptionBudget.
type Disruption struct {
	Place
	// How many pods, or what share, must stay up.
	MinAvailable Kube[*intstr.IntOrString] `json:"minAvailable"`
	// How many pods, or what share, may be down.
	MaxUnavailable Kube[*intstr.IntOrString] `json:"maxUnavailable"`
}

// UpdateStrategy joins that of a StatefulSet and that of a DaemonSet.
type UpdateStrategy struct {
	Place
	// With OnDelete, a pod is updated only when you delete it.
	Type Text `json:"type" enum:"RollingUpdate,OnDelete"`
	// The pace of a rolling update.
	RollingUpdate RollingUpdate `json:"rollingUpdate"`
}

// RollingUpdate limits the rollout of a StatefulSet or a DaemonSet.
type RollingUpdate struct {
	Place
	// How many pods, or what share, may be down during the update.
	MaxUnavailable Kube[*intstr.IntOrString] `json:"maxUnavailable"`
	// For a DaemonSet: on how many nodes, or what share, the new pod may run beside the old one.
	MaxSurge Kube[*intstr.IntOrString] `json:"maxSurge"`
	// For a StatefulSet: the lowest ordinal that is updated.
	Partition Int `json:"partition"`
}

// Companion holds what workers, jobs and cron jobs share: each runs one container, in pods of its own.
type Companion struct {
	Process
	// With false, it takes nothing from the service.
	Inherit Bool `json:"inherit"`
	// Names of the app's sidecars and init containers that run in these pods too.
	Sidecars []Text `json:"sidecars"`
	Pod
}

// Worker is a Deployment that the Service does not select.
type Worker struct {
	Companion
	Listener
	Scaling
	// The labels that select the worker's pods, in place of app: APP-NAME. Fixed once the Deployment exists.
	Selector map[string]Text `json:"selector"`
}

// Job is a process that runs once for each version of itself.
type Job struct {
	Companion
	// When it runs: before the rollout, which is the default, or after it. With anytime it is a plain Job.
	When Text `json:"when" enum:"before,after,anytime"`
	Attempts
}

// Attempts says how long a job keeps trying.
type Attempts struct {
	// How often a failed run is tried again. Kubernetes' default is 6.
	BackoffLimit Int `json:"backoffLimit"`
	// How long all attempts together may take.
	ActiveDeadlineSeconds Int `json:"activeDeadlineSeconds"`
	// Never gives each attempt a new pod. The default is Never for a job, and OnFailure for a cron job.
	RestartPolicy Text `json:"restartPolicy" enum:"Never,OnFailure"`
}

// CronJob is a process that runs on a schedule.
type CronJob struct {
	Companion
	// Five cron fields, or a word such as @daily.
	Schedule Text `json:"schedule"`
	// The schedule's time zone, such as Europe/Paris.
	TimeZone Text `json:"timeZone"`
	// What to do while the last run is still going.
	ConcurrencyPolicy Text `json:"concurrencyPolicy" enum:"Allow,Forbid,Replace"`
	// Starts no new runs.
	Suspend Bool `json:"suspend"`
	// How late a run may still start.
	StartingDeadlineSeconds Int `json:"startingDeadlineSeconds"`
	// How many Jobs that succeeded are kept. Kubernetes' default is 3.
	SuccessfulJobsHistoryLimit Int `json:"successfulJobsHistoryLimit"`
	// How many Jobs that failed are kept. Kubernetes' default is 1.
	FailedJobsHistoryLimit Int `json:"failedJobsHistoryLimit"`
	// How long a Job is kept after it has ended.
	TTLSecondsAfterFinished Int `json:"ttlSecondsAfterFinished"`
	Attempts
}

// HasService is false for an app of config, jobs or resources alone. A service: with nothing after it counts as one
// that lacks its image, so that commenting out its last field does not take the workload away.
func (s *Spec) HasService() bool {
	if node := s.Service.Node; node != nil && (s.Service.Given() || node.Text == "") {
		return true
	}
	return !slices.ContainsFunc([]string{
		"workers", "jobs", "cronjobs", "configmaps", "secrets", "resources", "components", "serviceAccount", "ingress",
		"gateway", "createNamespace",
	}, func(key string) bool { return s.Below(key).Given() })
}

// Processes lists every container that the file describes, the service's first.
func (s *Spec) Processes() []Process {
	return slices.Concat(
		[]Process{s.Service.Process},
		lists.Map(s.Sidecars, func(c Container) Process { return c.Process }),
		lists.Map(s.InitContainers, func(c InitContainer) Process { return c.Process }),
		lists.Map(s.Workers, func(worker Worker) Process { return worker.Process }),
		lists.Map(s.Jobs, func(job Job) Process { return job.Process }),
		lists.Map(s.CronJobs, func(job CronJob) Process { return job.Process }),
	)
}

// ListsContainers reports whether a top-level key holds named entries that each describe a container.
func ListsContainers(key string) bool {
	return slices.Contains([]string{"sidecars", "initContainers", "workers", "jobs", "cronjobs"}, key)
}
