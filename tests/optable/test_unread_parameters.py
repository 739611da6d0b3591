"""No argument is dropped in silence: a function reads each parameter, if only to refuse it, or is listed here."""

import ast
import pathlib

import paddle
from optable.unread import modules_in, unread_parameters

_DCP = "distributed.flex_checkpoint.dcp"
_SEQUENCES = "distributed.fleet.utils.sequence_parallel_utils"

# By reason, a line for each function below `paddle` with its unread parameters. None of them may change a result.
HARMLESS = {
    "It only names something.": """
        nn.clip.ClipGradByGlobalNorm.__init__ group_name
        nn.functional.flash_attention.flash_attention rng_name
        nn.functional.flash_attention.flash_attn_qkvpacked rng_name
        nn.functional.flash_attention.flash_attn_unpadded rng_name
        nn.functional.flash_attention.flash_attn_varlen_qkvpacked rng_name
        nn.functional.flash_attention.flashmask_attention rng_name
        static.executor.Executor.run feed_var_name fetch_var_name
        static.nn.control_flow.cond return_names
    """,
    "It chooses between kernels, passes or schedules that compute the same.": f"""
        distributed.fleet.mp_layers.ColumnParallelLinear.__init__ fuse_matmul_bias
        distributed.fleet.mp_layers.RowParallelLinear.__init__ fuse_matmul_bias
        distributed.fleet.mp_ops._c_identity skip_c_identity_dynamic
        distributed.fleet.mp_ops._mp_allreduce skip_c_identity_dynamic use_calc_stream use_model_parallel
        distributed.fleet.optimizers.HybridParallelOptimizer.__init__ strategy
        distributed.fleet.pipeline_layers.PipelineLayer.__init__ use_cudagraph
        distributed.fleet.utils.hybrid_parallel_util.fused_allreduce_gradients_with_group bucket_size
        {_SEQUENCES}.register_sequence_parallel_allreduce_hooks accumulation_steps fuse_sequence_parallel_allreduce
        distributed.parallel.sync_params_buffers fuse_params
        distributed.sharding.group_sharded_parallel sync_comm
        io.reader.DataLoader.from_generator drop_last use_multiprocess
        static.nn.sequences.sequence_softmax use_cudnn
        amp.auto_cast.autocast cache_enabled
        base.dygraph_utils._append_activation_in_dygraph use_cudnn
        inference.config.Config.enable_custom_passes custom_pass_only
        inference.config.Config.enable_xpu conv_autotune conv_autotune_file enable_multi_stream l3_locked l3_size
        inference.config.Config.enable_xpu transformer_encoder_adaptive_seqlen
        inference.config.Config.set_onednn_op names
        inference.config.Config.enable_tuned_tensorrt_dynamic_shape allow_build_at_runtime shape_range_info_path
        inference.config.Config.set_trt_dynamic_shape_info max_input_shape min_input_shape optim_input_shape
        jit.api.to_static build_strategy
        jit.whole_function.WholeStaticFunction.concrete_program_specify_input_spec is_prim_infer
        nn.attention.sdpa_kernel backends set_priority
        nn.clip.ClipGradByGlobalNorm.__init__ auto_skip_clip
        nn.functional.flash_attention.flash_attention_v3_varlen num_splits pack_gqa sm_margin
        nn.functional.flash_attention.sdp_kernel enable_flash enable_math enable_mem_efficient
        optimizer.methods.Adam.__init__ use_multi_tensor
        optimizer.methods.Momentum.__init__ use_multi_tensor
        sparse.nn.functional.subm_conv2d key
        sparse.nn.functional.subm_conv3d key
        sparse.nn.layers.SubmConv2D.__init__ key
        sparse.nn.layers.SubmConv3D.__init__ key
        static.datasets.DatasetBase.set_queue_num queue_num
        static.datasets.InMemoryDataset.global_shuffle thread_num
        static.datasets.InMemoryDataset.preload_into_memory thread_num
        static.executor.CompiledProgram.__init__ build_strategy
        static.executor.Executor.run use_program_cache
        static.nn.layers._plain.convolve use_cudnn
        static.nn.layers._transposed.convolve use_cudnn
        static.nn.layers.deform_conv2d im2col_step
        static.parallel_optimizers.PipelineOptimizer.__init__ start_cpu_core_id
        utils.download.get_path_from_url method
    """,
    "It says how ranks share a checkpoint's work, which gives the same tensors however it is done.": f"""
        {_DCP}.load_state_dict.load_merged_state_dict offload
        {_DCP}.load_state_dict.load_state_dict comm_method coordinator_rank mw_name_compatibility offload
        {_DCP}.load_state_dict.load_state_dict process_group worker_groups
        {_DCP}.save_state_dict.save_state_dict async_save save_replicas
        nn.layer.layers.Layer.full memory_growth_threshold
    """,
    "It says where or for how long memory is kept.": """
        distributed.fleet.optimizers.GroupShardedOptimizerStage2.__init__ device
        distributed.fleet.pipeline_layers.PipelineLayer.__init__ recompute_ctx
        distributed.sharding.GroupShardedStage3.get_all_parameters convert2cpu
        io.reader.DataLoader.from_generator capacity use_double_buffer
        static.generators.GeneratorLoader.set_batch_generator places
        static.generators.GeneratorLoader.set_sample_list_generator places
        static.nn.sequences.sequence_pool is_test
        geometric.reindex_graph index_buffer value_buffer
        geometric.reindex_heter_graph index_buffer value_buffer
        geometric.sample_neighbors perm_buffer
        nn.decode.dynamic_decode is_test
        nn.functional.structured.hsigmoid_loss is_sparse
        optimizer.fusion_storage.FusionStorageSwitch.set_merged_model_params merged_model_params
        nn.initializer.constant.ConstantInitializer.__init__ force_cpu
        nn.layer.loss.HSigmoidLoss.__init__ is_sparse
        nn.layer.norm.BatchNorm.__init__ in_place
        static.mode.create_global_var force_cpu
        static.nn.control_flow.while_loop is_test
        static.nn.layers.batch_norm in_place
        static.program.Program.set_state_dict copy_tensor
        static.scope.DenseTensor.set zero_copy
        static.training.append_backward checkpoints
        tensor.creation._filling.like pin_memory
        tensor.creation._filling.new pin_memory
        tensor.creation._filling.shaped pin_memory
        tensor.creation.arange pin_memory
        tensor.creation.as_tensor pin_memory
        tensor.creation.eye pin_memory
        tensor.creation.full pin_memory
        tensor.creation.full_like pin_memory
        tensor.creation.new_full pin_memory
        tensor.random.rand pin_memory
        tensor.random.randn pin_memory
        tensor.sampling.randperm pin_memory
        tensor.windows.bartlett_window pin_memory
        tensor.windows.blackman_window pin_memory
        tensor.windows.hamming_window pin_memory
        tensor.windows.hann_window pin_memory
        tensor.windows.kaiser_window pin_memory
    """,
    "It permits a copy to finish later, and a copy is always ordered before what reads it.": """
        nn.layer.layers.Layer.to blocking non_blocking
        tensor.methods._copy_to blocking
        tensor.methods.copy_ blocking non_blocking
        tensor.methods.cuda blocking
        tensor.methods.pin_memory blocking
    """,
    "It permits less precision, and the full precision is kept.": """
        inference.config.Config.enable_custom_device precision
        inference.config.Config.enable_mkldnn_int8 mkldnn_int8_enabled_op_types
        inference.config.Config.enable_onednn_int8 onednn_int8_enabled_op_types
        inference.config.Config.enable_use_gpu precision_mode
        inference.config.Config.enable_xpu transformer_encoder_precision
        inference.config.Config.set_trt_dynamic_shape_info disable_trt_plugin_fp16
        nn.functional.experts.moe_unpermute using_mix_precision
        optimizer.methods.AdamW.__init__ use_lowprecision_moment
    """,
    "It asks for a guarantee that always holds, or waives it.": """
        distributed.fleet.pipeline.PipelineParallel.is_pipeline_first_stage ignore_virtual
        distributed.fleet.pipeline.PipelineParallel.is_pipeline_last_stage ignore_virtual
        autograd.py_layer.PyLayerContext.mark_not_inplace args
        autograd.py_layer.PyLayerContext.set_grad_in_dtype_consistent flag
        device.streams.Event.__init__ enable_timing
        nn.functional.classification.softmax_with_cross_entropy numeric_stable_mode
        static.mode._VariableType.__call__ need_check_feed
        tensor.methods.resize_ fill_zero
        tensor.search.argsort stable
        tensor.search.isin assume_unique
        tensor.search.sort stable
        tensor.search.topk sorted
        tensor.search.unique sorted
    """,
    "It repeats what the other arguments say.": """
        distributed.fleet.optimizers.DygraphShardingOptimizer.reduce_gradients hcg parameter_list
        distributed.topology.HybridCommunicateGroup.__init__ hybrid_configs
        nn.functional.flash_attention.flash_attention_v3_varlen max_seqlen_k max_seqlen_q
        nn.functional.flash_attention.flash_attn_unpadded max_seqlen_k max_seqlen_q
        static.nn.control_flow.create_array dtype
    """,
    "It only sets the detail of a log or a report.": """
        base.prim._set_prim_all_enabled print_flag
        base.prim._set_prim_backward_enabled print_flag
        base.prim._set_prim_forward_enabled print_flag
        base.prim.set_prim_eager_enabled print_flag
        distributed.fleet.init log_level
        inference.config.Config.switch_ir_debug passes
        profiler.Profiler.__init__ custom_device_types record_shapes targets with_flops
        profiler.Profiler.summary op_detail thread_sep views
        profiler.RecordEvent.__init__ event_type
        static.executor.Executor.train_from_dataset debug
        static.nn.control_flow.Print print_tensor_layout print_tensor_lod
        static.program.Program.to_string throw_on_error with_details
    """,
    "It sets up a transport, and the ranks always come from MPI.": """
        distributed.collective.new_group backend nccl_comm_init_option nccl_config
        distributed.collective.wait tensor use_calc_stream
        distributed.fleet.init role_maker
        distributed.fleet.init_worker scopes
        distributed.fleet.role_makers.PaddleCloudRoleMaker.__init__ is_collective
        distributed.fleet.role_makers.UserDefinedRoleMaker.__init__ init_gloo
        distributed.parallel.DataParallel.__init__ strategy
        distributed.parallel.init_parallel_env nccl_config
        static.datasets.DatasetBase.set_fleet_send_batch_size fleet_send_batch_size
        static.datasets.DatasetBase.set_fleet_send_sleep_seconds fleet_send_sleep_seconds
        static.datasets.InMemoryDataset.global_shuffle fleet
        static.datasets.QueueDataset.global_shuffle fleet
    """,
    "Paddle runs or adds operators with it, and none are needed.": """
        distributed.fleet.optimizers.ParallelOptimizer.minimize startup_program
        nn.initializer.initializer.Initializer.forward block
        optimizer.optimizer.Optimizer.backward startup_program
        regularizer.L1Decay.__call__ block
        regularizer.L2Decay.__call__ block
        static.inference_models.deserialize_persistables executor
        static.inference_models.load_inference_model executor
        static.inference_models.save_inference_model executor
        static.inference_models.serialize_persistables executor
        static.storing.load executor
        static.training.ExponentialMovingAverage.restore executor
    """,
    "Paddle 3.3.1 gives one result for all its values.": """
        amp.auto_cast.autocast device_type
        amp.auto_cast.get_autocast_dtype device_type
        amp.auto_cast.is_autocast_enabled device_type
        nn.functional.norm.instance_norm momentum running_mean running_var
        nn.layer.common.Identity.__init__ args kwargs
        tensor.exchange.DenseTensor.__array__ copy
        tensor.methods.__array__ copy
        tensor.methods.numpy force process_int
        sparse.nn.functional.subm_conv2d padding stride
        sparse.nn.functional.subm_conv3d padding stride
    """,
    "It applies to CUDA sources alone, and those are refused.": """
        utils.cpp_extension.cpp_extension.load extra_cuda_cflags
    """,
    "The answer is the same for every device.": """
        amp.auto_cast.is_bfloat16_supported device
        base.core.default_cuda_generator device
    """,
    "It is kept for the caller, or a subclass, to read.": """
        distributed.fleet.mp_layers._Split.__init__ weight_attr
        io.dataloader.sampler.Sampler.__init__ data_source
    """,
    "The library passes it to every implementation of a hook, and this one has no need of it.": """
        distributed.sharding._Reading.enter inputs
        distributed.sharding._Reading.leave inputs outputs
        _paths._Finder.create_module spec
        _paths._Finder.find_spec target
        hapi.callbacks.Callback.on_epoch_begin epoch logs
        hapi.callbacks.Callback.on_train_batch_begin logs step
        hapi.callbacks.Callback.on_train_begin logs
        hapi.callbacks.EarlyStopping.on_train_begin logs
        hapi.callbacks.LRScheduler.on_epoch_end epoch logs
        hapi.callbacks.LRScheduler.on_train_batch_end logs step
        hapi.callbacks.ModelCheckpoint.on_epoch_end logs
        hapi.callbacks.ModelCheckpoint.on_train_end logs
        hapi.callbacks.ProgBarLogger.on_epoch_begin logs
        hapi.callbacks.ProgBarLogger.on_epoch_end epoch
        hapi.callbacks.ProgBarLogger.on_train_batch_end step
        hapi.callbacks.ReduceLROnPlateau.on_train_begin logs
        hapi.dashboards._Dashboard.on_train_batch_end step
        hapi.dashboards._Dashboard.on_train_begin logs
        hapi.dashboards._Dashboard.on_train_end logs
        metric.Accuracy.compute args
        metric.Accuracy.update args
        nn.decode.BeamSearchDecoder.finalize sequence_lengths
        nn.decode.Decoder.finalize sequence_lengths
        nn.utils._Reparametrisation.__call__ inputs
        quantization.observers.AbsmaxObserverLayer.__init__ layer
        quantization.quanters.FakeQuanterWithAbsMaxObserverLayer.__init__ layer
        regularizer.L1Decay.__call__ grad
        regularizer.L2Decay.__call__ grad
    """,
}


def test_every_unread_parameter_has_a_reason():
    lines = [line.split() for text in HARMLESS.values() for line in text.strip().splitlines()]
    listed = {f"{function}({parameter})" for function, *parameters in lines for parameter in parameters}
    unread = unread_parameters(modules_in(pathlib.Path(paddle.__file__).parent))
    assert sorted(unread - listed) == [], "honour these, or refuse them with `refuse_given`"
    assert sorted(listed - unread) == [], "these are read now, or gone: take them off the list"


def test_a_parameter_that_is_only_kept_or_printed_is_unread():
    source = """
def function(used, dropped, *rest, name=None):
    return used

class Base:
    def forward(self):
        return self.inherited

class Other:
    def forward(self):
        return self.kept

class Layer(Base):
    def __init__(self, inherited, kept, printed, converted):
        self.inherited, self.kept, self.printed = inherited, kept, printed
        self.converted = bool(converted)

    def extra_repr(self):
        return self.printed
"""
    in_layer = {f"m.Layer.__init__({name})" for name in ("kept", "printed", "converted")}
    assert unread_parameters({"m": ast.parse(source)}) == {"m.function(dropped)", "m.function(rest)", *in_layer}
