// How ranks divide a node, and the limits that control groups put on it.
#include <math.h>

#include "device_fixture.h"

#include "device/host.h"
#include "device/share.h"

static cpu_set_t cores(int first, int count)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    for (int core = first; core < first + count; core++) CPU_SET(core, &set);
    return set;
}

static void ranks_share_the_cores_they_may_use(void **state)
{
    (void)state;
    cpu_set_t unbound[7];
    for (int rank = 0; rank < 7; rank++) unbound[rank] = cores(0, 48);
    for (int ranks = 1; ranks <= 7; ranks++)
        assert_int_equal(hc_share_cores(unbound, ranks, ranks - 1, INFINITY), 48 / ranks);

    const cpu_set_t sockets[] = {cores(0, 16), cores(16, 16), cores(0, 16)};
    assert_int_equal(hc_share_cores(sockets, 3, 0, INFINITY), 8);
    assert_int_equal(hc_share_cores(sockets, 3, 1, INFINITY), 16);

    const cpu_set_t crowded[] = {cores(0, 2), cores(0, 2), cores(0, 2)};
    assert_int_equal(hc_share_cores(crowded, 3, 2, INFINITY), 1);

    assert_int_equal(hc_share_cores(unbound, 2, 0, 9.5), 4);
    assert_int_equal(hc_share_cores(unbound, 2, 0, 0.5), 1);
}

static void claims_add_up_on_each_card_and_node(void **state)
{
    (void)state;
    hc_claim claims[] = {
        {.host = {10, 100}, .gpu = {40, 80}, .card = {1, 0}},
        {.host = {10, 100}, .gpu = {70, 80}, .card = {2, 0}},
        {.host = {10, 90}, .gpu = {40, 80}, .card = {1, 0}},
    };
    for (int rank = 0; rank < 3; rank++) assert_ok(hc_share_memory(claims, 3, rank, &err), err);

    claims[2].gpu.needed = 41;
    assert_int_equal(hc_share_memory(claims, 3, 0, &err), HC_FAILED);
    assert_contains(err.message, "81 bytes of GPU memory for the 2 ranks on one GPU, but 80 bytes");
    assert_ok(hc_share_memory(claims, 3, 1, &err), err);

    claims[0].host.needed = 71;
    assert_int_equal(hc_share_memory(claims, 3, 1, &err), HC_FAILED);
    assert_contains(err.message, "91 bytes of memory for the 3 ranks on one node, but 90 bytes");
}

/// Writes a file below `root`, and the folders that lead to it.
static void plant(const char *root, const char *name, const char *text)
{
    path file = join(root, name);
    for (char *slash = file.text + strlen(root); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(file.text, S_IRWXU);
        *slash = '/';
    }
    write_file(file.text, text);
}

static void version_2_groups_set_limits(void **state)
{
    (void)state;
    char root[] = "/tmp/halocline-test-XXXXXX";
    assert_non_null(mkdtemp(root));
    assert_true(isinf(hc_host_cpu_quota(root)) && isinf(hc_host_free_memory(root)));

    plant(root, "proc/meminfo", "MemTotal:  900 kB\nMemAvailable:  100 kB\n");
    plant(root, "proc/self/cgroup", "0::/job/step\n");
    plant(root, "sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
    plant(root, "sys/fs/cgroup/job/step/memory.max", "max\n");
    plant(root, "sys/fs/cgroup/job/step/memory.current", "5\n");
    assert_true(isinf(hc_host_cpu_quota(root)) && hc_host_free_memory(root) == 102400);

    plant(root, "sys/fs/cgroup/job/cpu.max", "250000 100000\n");
    plant(root, "sys/fs/cgroup/job/memory.max", "9000\n");
    plant(root, "sys/fs/cgroup/job/memory.current", "8000\n");
    plant(root, "sys/fs/cgroup/job/memory.stat", "anon 7\ninactive_file 200\nactive_file 30\n");
    assert_true(hc_host_cpu_quota(root) == 2.5 && hc_host_free_memory(root) == 1230);
    remove_tree(root);
}

/// In a container, the group is mounted as the root although its path is longer.
static void version_1_groups_set_limits(void **state)
{
    (void)state;
    char root[] = "/tmp/halocline-test-XXXXXX";
    assert_non_null(mkdtemp(root));
    plant(root, "proc/self/cgroup", "5:cpuset:/\n4:memory:/box/1\n3:cpuacct,cpu:/box/1\n");
    plant(root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    plant(root, "sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    assert_true(isinf(hc_host_cpu_quota(root)));

    plant(root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000\n");
    plant(root, "sys/fs/cgroup/memory/memory.limit_in_bytes", "9000\n");
    plant(root, "sys/fs/cgroup/memory/memory.usage_in_bytes", "8000\n");
    plant(root, "sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 200\n");
    assert_true(hc_host_cpu_quota(root) == 4 && hc_host_free_memory(root) == 1200);
    remove_tree(root);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_share_the_cores_they_may_use),
        cmocka_unit_test(claims_add_up_on_each_card_and_node),
        cmocka_unit_test(version_2_groups_set_limits),
        cmocka_unit_test(version_1_groups_set_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
