/* A plugin for qemu-user 7: prints the instructions run so far whenever the program calls getppid.
 * Debian ships no header for plugins, so the little that this needs is declared here. */
#include <inttypes.h>
#include <stdio.h>

enum { GETPPID_ON_ARM = 173, ADD = 0 };

struct block;
typedef void on_block(uint64_t plugin, struct block *);
typedef void on_return(uint64_t plugin, unsigned cpu, int64_t system_call, int64_t result);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, on_block *);
void qemu_plugin_register_vcpu_syscall_ret_cb(uint64_t plugin, on_return *);
void qemu_plugin_register_vcpu_tb_exec_inline(struct block *, int operation, void *to, uint64_t);
size_t qemu_plugin_tb_n_insns(const struct block *);

int qemu_plugin_version = 1;
static uint64_t instructions;

static void count(uint64_t plugin, struct block *block)
{
    qemu_plugin_register_vcpu_tb_exec_inline(block, ADD, &instructions,
                                             qemu_plugin_tb_n_insns(block));
}

static void tell(uint64_t plugin, unsigned cpu, int64_t system_call, int64_t result)
{
    if (system_call == GETPPID_ON_ARM) fprintf(stderr, "instructions %" PRIu64 "\n", instructions);
}

int qemu_plugin_install(uint64_t plugin, const void *info, int argc, char **argv)
{
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, count);
    qemu_plugin_register_vcpu_syscall_ret_cb(plugin, tell);
    return 0;
}
