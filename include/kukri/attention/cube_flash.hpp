// Flash attention on an NPU. A step has four stages, which alternate between a cube core and its vector cores:
//
//     scores = Q K^T   ->   weights = exp(scores - top)   ->   products = weights V   ->   O = O * kept + products
//
// Each side begins a step before it finishes the last one, across tasks too, so neither waits for the other.
#pragma once

#include "kukri/attention/cube_products.hpp"
#include "kukri/attention/online_softmax.hpp"

namespace kukri::detail {

template <class T, class Expression, bool kProjects>
class CubeFlash {
    using Core = ThisCore<Arch::Npu>;
    using Arguments = AttentionArguments<T, Expression>;
    using Tasks = AttentionTasks<Arch::Npu, T>;

public:
    KUKRI_DEVICE static void Run(const Arguments& args)
    {
        CubeFlash flash(args, {AttentionWork::Of(args), args.tiling, Core::Count()});
        Tasks tasks(args, args.tiling.splits, Core::Index(), Core::Count());
        Core::HasMatrixUnit() ? flash.OnCube(tasks) : flash.OnVector(tasks);
    }

private:
    struct Begun {
        AttentionTask task{};
        KeyStep step{};
    };

    KUKRI_DEVICE CubeFlash(const Arguments& args, const AttentionPlaces& places)
        : args_(args),
          map_(args),
          sums_((__gm__ float*)(args.workspace.data + places.sums), places.sumsInSlot),
          weights_((__gm__ T*)(args.workspace.data + places.weights), places.weightsInSlot)
    {
    }

    KUKRI_DEVICE KeySteps StepsOf(const AttentionTask& task) const
    {
        return {task, map_, args_.tiling.keys, task.Shuffled(task.keys, args_.tiling.keys)[0].k};
    }

    KUKRI_DEVICE void OnCube(Tasks& tasks)
    {
        CubeProducts<T, kProjects> products(args_);
        Begun last;
        for (AttentionTask task = tasks.Next(); task; task = tasks.Next()) {
            const auto queries = products.Hold(task);
            for (KeySteps steps = StepsOf(task); !steps.Done();) {
                const Begun now{task, steps.Next()};
                {
                    const auto scores = sums_.Produce();
                    products.Score(PerKey(scores.Data(), now), queries, task, now.step.keys.first);
                }
                Weigh(products, last);
                last = now;
            }
        }
        Weigh(products, last);
    }

    KUKRI_DEVICE void Weigh(CubeProducts<T, kProjects>& products, const Begun& begun)
    {
        if (!begun.task) return;
        const auto weights = weights_.Consume();
        const auto outputs = sums_.Produce();
        if (begun.step.Count() > 0)
            products.Weigh(PerDim(outputs.Data(), begun), PerKey(weights.Data(), begun), begun.task,
                           begun.step.keys.first);
    }

    KUKRI_DEVICE void OnVector(Tasks& tasks)
    {
        OnlineSoftmax<T, Expression> softmax(args_);
        Begun last;
        int turn = 0;
        for (AttentionTask task = tasks.Next(); task; task = tasks.Next()) {
            for (KeySteps steps = StepsOf(task); !steps.Done(); turn = 1 - turn) {
                const Begun now{task, steps.Next()};
                {
                    const auto weights = weights_.Produce();
                    const auto scores = sums_.Consume();
                    softmax.Exponentiate(PerKey(weights.Data(), now), PerKey(scores.Data(), now), task, now.step, turn);
                }
                Accumulate(softmax, last, 1 - turn);
                last = now;
            }
        }
        Accumulate(softmax, last, 1 - turn);
    }

    KUKRI_DEVICE void Accumulate(OnlineSoftmax<T, Expression>& softmax, const Begun& begun, int turn)
    {
        if (!begun.task) return;
        const auto products = sums_.Consume();
        softmax.Accumulate(PerDim(products.Data(), begun), begun.task, begun.step, turn);
    }

    template <class U>
    KUKRI_DEVICE static auto PerKey(__gm__ U* slot, const Begun& begun)
    {
        const int64_t keys = begun.step.Count();
        return Tensor<U, RowMajor>{{slot}, {begun.task.Rows(), keys, RoundUp(keys, kKeyBlock)}};
    }

    KUKRI_DEVICE Tensor<float, RowMajor> PerDim(__gm__ float* slot, const Begun& begun) const
    {
        return {{slot}, {begun.task.Rows(), args_.shape.valueDim, RoundUp(args_.shape.valueDim, 16)}};
    }

    const Arguments& args_;
    const MaskMap map_;
    CubeToVectorRing<float> sums_; // scores and products, in turns
    VectorToCubeRing<T> weights_;
};

} // namespace kukri::detail
